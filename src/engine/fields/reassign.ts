import { isLeaf } from './fields-v1.js';
import { isObject, type Json, type JsonObject, without } from './json.js';
import type { PatchOperation } from './json-patch.js';
import { counterpart, isMark } from './managed-fields.js';
import type { Claim, Ownership } from './ownership.js';
import type { Path } from './path.js';

/** The path itself, or the atomic map or list around it, which can only be owned whole. */
function ownedPart(ownership: Ownership, path: Path): Path {
  let place = ownership;
  const inside = path.findIndex((step) => {
    place = place.child(step);
    return place.insideAtomic;
  });
  return inside < 0 ? path : path.slice(0, inside);
}

/** One entry's FieldsV1 tree under edit. Only the nodes on the way to an edit are copied. */
class FieldSet {
  private readonly root: JsonObject;
  private readonly copies = new Set<Json>();

  constructor(fields: JsonObject) {
    this.root = without(fields, ['.']);
  }

  release({ parent, key }: Claim): void {
    delete this.nodeAt(parent, false)[key];
  }

  grant({ parent, key, node }: Claim): void {
    this.nodeAt(parent, true)[key] = node;
  }

  /** The tree in its usual form, or undefined where it owns nothing. */
  finished(node = this.root): JsonObject | undefined {
    const children = Object.entries(node).flatMap(([key, child]) => {
      const kept = isObject(child) && this.copies.has(child) ? this.finished(child) : child;
      return key === '.' || kept === undefined ? [] : [[key, kept] as const];
    });
    if (children.length === 0) return node['.'] ? {} : undefined;
    return Object.fromEntries(node['.'] ? [['.', {}], ...children] : children);
  }

  /** The node that matches a claim, made if need be. With `alsoOwned`, it is owned if the claim's node was. */
  private nodeAt(claim: Claim | undefined, alsoOwned: boolean): JsonObject {
    if (!claim?.parent) return this.root;
    const parent = this.nodeAt(claim.parent, alsoOwned);
    const node = this.editable(parent[claim.key]);
    if (alsoOwned && claim.node['.']) node['.'] = {};
    parent[claim.key] = node;
    return node;
  }

  // `{}` says that a node itself is owned. In a copy `.` has to say so, since its children come and go.
  private editable(node: Json | undefined): JsonObject {
    if (isObject(node) && this.copies.has(node)) return node;
    const copy = isObject(node) ? { ...(isLeaf(node) && { '.': {} }), ...node } : {};
    this.copies.add(copy);
    return copy;
  }
}

/** The `present` claims as managedFields, with each of `paths` owned as it is in `former`, and `more` claims added. */
export function reassign(
  present: Ownership,
  former: Ownership,
  paths: readonly Path[],
  more: readonly Claim[] = [],
): JsonObject[] {
  const current = present.entries;
  const sets = new Map(current.map((entry) => [entry, new FieldSet(entry.fields)]));
  const setOf = ({ entry }: Claim): FieldSet => {
    const heir = counterpart(entry, current) ?? entry;
    const set = sets.get(heir) ?? new FieldSet({});
    sets.set(heir, set);
    return set;
  };
  const parts = paths.map((path) => ownedPart(former, path));
  const taken = parts.map((path) => present.at(path)).filter((place) => !place.insideAtomic);
  for (const claim of taken.flatMap((place) => place.claims)) setOf(claim).release(claim);
  for (const claim of [...parts.flatMap((path) => former.at(path).claims), ...more]) setOf(claim).grant(claim);
  return [...sets].flatMap(([entry, set]) => {
    const fieldsV1 = set.finished();
    return fieldsV1 ? [{ ...entry.source, fieldsV1 }] : [];
  });
}

/** The operation that gives an object with these managedFields those owners. */
export function setOwners(managedFields: readonly Json[], owners: readonly Json[]): PatchOperation {
  return { op: 'add', path: '/metadata/managedFields', value: [...managedFields.filter(isMark), ...owners] };
}
