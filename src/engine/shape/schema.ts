import type { Json } from '../fields/json.js';
import type { KeyNames } from '../fields/keyed-list.js';

/** All that the guard uses of the schema of one value. */
export interface Schema {
  /** A struct's fields. */
  readonly fields?: ReadonlyMap<string, Schema>;
  /** The struct also keeps fields that it does not declare. */
  readonly isOpen?: boolean;
  /** The values of a map of entries. */
  readonly entries?: Schema;
  readonly items?: Schema;
  /** What identifies a list's items, sorted; none for a set. Undefined for an atomic list. */
  readonly keys?: KeyNames;
  readonly required?: readonly string[];
  /** A scalar default. */
  readonly default?: Json;
  /** For each validation rule on this value, the names of the fields that it mentions, at any depth. */
  readonly rules?: readonly (readonly string[])[];
  /** Sets of a struct's fields of which only one may be there. */
  readonly unions?: readonly (readonly string[])[];
}

export interface Schemas {
  /** `apiVersion` is as in an object: `apps/v1`, or `v1`. */
  of(apiVersion: string, kind: string): Schema | undefined;
}

export const NO_SCHEMAS: Schemas = { of: () => undefined };
