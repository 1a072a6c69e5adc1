import type { Keying, ListKeys } from '../fields/diff.js';
import { type Container, isContainer, type Json } from '../fields/json.js';
import type { KeyNames } from '../fields/keyed-list.js';
import type { Ownership } from '../fields/ownership.js';
import { isItem, type Path, type Step } from '../fields/path.js';
import { apiVersionOf, type KindName } from './api-version.js';
import { isConditionList } from './conditions.js';
import { guessKeys, tellsApart } from './guess-keys.js';
import type { Schema, Schemas } from './schema.js';

const METADATA_KEYS = new Map<unknown, KeyNames>([
  ['finalizers', []],
  ['ownerReferences', ['uid']],
]);
const BY_TYPE: ListKeys = { names: ['type'], guessed: false };
const ENTRY_MAP_NAME = /(labels|annotations|selector|tags)$/i;

/** What is known of a kind, besides its API conventions. */
export interface ShapeSources {
  readonly schemas: Schemas;
  /** The keys by which the policy picks items of this list. */
  keysInPolicy(list: Path): KeyNames | undefined;
}

export function schemaBelow(schema: Schema | undefined, step: Step): Schema | undefined {
  return isItem(step) ? schema?.items : (schema?.fields?.get(step) ?? schema?.entries);
}

/** What one object looks like. With no schema it goes by managedFields and conventions, and only knows less. */
export class Shape implements Keying {
  private readonly name: KindName;
  private readonly versions: readonly { readonly ownership: Ownership }[];
  private readonly sources: ShapeSources;
  private known?: Schema | null;

  /** `versions` are those of the object whose managedFields may be read, the stored one first. */
  constructor(name: KindName, versions: readonly { readonly ownership: Ownership }[], sources: ShapeSources) {
    this.name = name;
    this.versions = versions;
    this.sources = sources;
  }

  get schema(): Schema | undefined {
    if (this.known === undefined) this.known = this.schemaIn(apiVersionOf(this.name)) ?? null;
    return this.known ?? undefined;
  }

  schemaIn(apiVersion: string): Schema | undefined {
    return this.sources.schemas.of(apiVersion, this.name.kind);
  }

  /** The kind is validated in Go, by rules that no schema publishes. */
  get isBuiltIn(): boolean {
    return !this.name.group.includes('.') || this.name.group.endsWith('.k8s.io');
  }

  /** Ownership is looked up by the keys that managedFields uses, so those come first. */
  keysOf(list: Path, before: readonly Json[], after: readonly Json[]): ListKeys | undefined {
    if (isConditionList(list)) return BY_TYPE;
    let names = list.length === 2 && list[0] === 'metadata' ? METADATA_KEYS.get(list[1]) : undefined;
    for (const { ownership } of this.versions) names ??= ownership.at(list).keyNames;
    names ??= this.at(list)?.keys;
    if (names) return { names, guessed: false };
    const named = this.sources.keysInPolicy(list);
    names = named && tellsApart(named, [before, after]) ? named : guessKeys(before, after);
    return names && { names, guessed: true };
  }

  /** The map's keys are data, as a ConfigMap's or labels are, where a struct's are fields. */
  holdsEntries(path: Path, map: Container): boolean {
    const name = path.at(-1);
    if (Array.isArray(map) || typeof name !== 'string' || (path.length === 1 && (name === 'spec' || name === 'status')))
      return false;
    const schema = this.at(path);
    if (schema?.entries || schema?.fields?.size) return schema.entries !== undefined;
    if (path.length > 1 && !ENTRY_MAP_NAME.test(name)) return false;
    for (const key in map) if (isContainer(map[key])) return false;
    return true;
  }

  /** A string at this path is base64, and what it holds may never be named. */
  isSecret([top]: Path): boolean {
    return this.name.group === '' && this.name.kind === 'Secret' && top === 'data';
  }

  isRequired(path: Path): boolean {
    return this.at(path.slice(0, -1))?.required?.some((name) => name === path.at(-1)) ?? false;
  }

  defaultOf(path: Path): Json | undefined {
    return this.at(path)?.default;
  }

  /** The fields of the same struct that may not be there beside this one. */
  unionOf(path: Path): string[] {
    const name = String(path.at(-1));
    const unions = this.at(path.slice(0, -1))?.unions ?? [];
    return unions.flatMap((members) => (members.includes(name) ? members.filter((member) => member !== name) : []));
  }

  /** A validation rule above both paths names the fields at which they part. */
  areCoupled(one: Path, other: Path): boolean {
    const parting = one.findIndex((step, at) => !isItem(step) && step !== other[at]);
    const names = [one[parting], other[parting]];
    let schema = this.schema;
    for (const step of one.slice(0, parting + 1)) {
      if (schema?.rules?.some((rule) => names.every((name) => rule.some((named) => named === name)))) return true;
      schema = schemaBelow(schema, step);
    }
    return false;
  }

  private at(path: Path): Schema | undefined {
    return this.schema && path.reduce<Schema | undefined>(schemaBelow, this.schema);
  }
}
