import { type ItemKeys, isLeaf, readItems } from './fields-v1.js';
import { field, isObject, isZero, type Json, type JsonObject } from './json.js';
import { idOf, type KeyNames, stepTo } from './keyed-list.js';
import type { Entry } from './managed-fields.js';
import { isItem, type Path, type Step } from './path.js';

/** One entry's part of the FieldsV1 tree at some place, and the raw key that led to it. */
export interface Claim {
  readonly entry: Entry;
  readonly node: JsonObject;
  readonly key: string;
  readonly parent?: Claim;
}

export function leavesOf(claim: Claim): Claim[] {
  if (claim.parent && isLeaf(claim.node)) return [claim];
  return Object.entries(claim.node).flatMap(([key, node]) =>
    key !== '.' && isObject(node) ? leavesOf({ entry: claim.entry, node, key, parent: claim }) : [],
  );
}

/** Who owns one place of an object. It reads managedFields only as far as it is asked. */
export class Ownership {
  readonly claims: readonly Claim[];
  /** This place lies inside a map or list that is owned as one piece. */
  readonly insideAtomic: boolean;
  private readonly inMetadata: boolean;
  private readonly depth: number;
  private fields?: Map<string, Ownership>;
  private items?: { names: KeyNames | undefined; keys: ItemKeys[] };
  private whole?: boolean;

  private constructor(claims: readonly Claim[], depth: number, inMetadata: boolean, insideAtomic: boolean) {
    this.claims = claims;
    this.depth = depth;
    this.inMetadata = inMetadata;
    this.insideAtomic = insideAtomic;
  }

  /** `fieldsOf` gives the part of each entry that counts. */
  static of(entries: readonly Entry[], fieldsOf = (entry: Entry): JsonObject => entry.fields): Ownership {
    const claims = entries.map((entry) => ({ entry, node: fieldsOf(entry), key: '' }));
    return new Ownership(claims, 0, false, false);
  }

  /** Metadata alone is the same in every API version. */
  static inVersion(entries: readonly Entry[], apiVersion: string): Ownership {
    return Ownership.of(entries, (entry) =>
      entry.apiVersion === apiVersion ? entry.fields : { 'f:metadata': field(entry.fields, 'f:metadata') ?? null },
    );
  }

  /** The entries that own this place or something beneath it. */
  get entries(): Entry[] {
    return this.claims.map((claim) => claim.entry);
  }

  /** The keys of the list at this place, if managedFields names its items. */
  get keyNames(): KeyNames | undefined {
    return this.listItems().names;
  }

  at(path: Path): Ownership {
    return path.reduce<Ownership>((place, step) => place.child(step), this);
  }

  child(step: Step): Ownership {
    if (this.isAtomic())
      return this.insideAtomic ? this : new Ownership(this.claims, this.depth, this.inMetadata, true);
    if (isItem(step)) {
      const { keys } = this.listItems();
      const id = idOf(step);
      return this.descend((at) => keys[at]?.get(id), this.inMetadata);
    }
    this.fields ??= new Map();
    const known = this.fields.get(step);
    if (known) return known;
    const child = this.descend(() => `f:${step}`, this.depth === 0 ? step === 'metadata' : this.inMetadata);
    this.fields.set(step, child);
    return child;
  }

  /** Calls `visit` with the owners of each leaf of `value` that holds something. */
  eachLeaf(value: Json, visit: (owners: readonly Entry[]) => void): void {
    const names = Array.isArray(value) && !this.isAtomic() ? this.keyNames : undefined;
    if (Array.isArray(value) && names) {
      for (const item of value) this.child(stepTo(item, names)).eachLeaf(item, visit);
    } else if (isObject(value) && !this.isAtomic()) {
      for (const [key, inner] of Object.entries(value)) if (!isZero(inner)) this.child(key).eachLeaf(inner, visit);
    } else visit(this.entries);
  }

  // An applied `annotations: {}` also reads `f:annotations: {}`, yet the maps of metadata are never atomic.
  private isAtomic(): boolean {
    this.whole ??=
      this.depth > (this.inMetadata ? 2 : 0) && this.claims.length > 0 && this.claims.every(({ node }) => isLeaf(node));
    return this.whole;
  }

  private listItems(): { names: KeyNames | undefined; keys: ItemKeys[] } {
    this.items ??= readItems(this.claims.map((claim) => claim.node));
    return this.items;
  }

  private descend(keyIn: (claim: number) => string | undefined, inMetadata: boolean): Ownership {
    const claims: Claim[] = [];
    this.claims.forEach((parent, at) => {
      const key = keyIn(at);
      const node = key === undefined ? undefined : field(parent.node, key);
      if (key !== undefined && isObject(node)) claims.push({ entry: parent.entry, node, key, parent });
    });
    return new Ownership(claims, this.depth + 1, inMetadata, false);
  }
}
