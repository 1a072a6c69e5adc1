import { isObject, type JsonObject } from '../fields/json.js';
import { counterpart, type Entry } from '../fields/managed-fields.js';
import type { Claim, Ownership } from '../fields/ownership.js';
import type { Path } from '../fields/path.js';
import type { Write } from '../write/write.js';

/** The path itself, or the atomic map or list around it, which can only be owned whole. */
function ownedPart(ownership: Ownership, path: Path): Path {
  let place = ownership;
  const inside = path.findIndex((step) => {
    place = place.child(step);
    return place.insideAtomic;
  });
  return inside < 0 ? path : path.slice(0, inside);
}

/** The claims from just below the root down to this one. */
function lineage(claim: Claim): Claim[] {
  return claim.parent ? [...lineage(claim.parent), claim] : [];
}

/** Removes a claim, and the parents that only led to it: left empty, they would read as claims themselves. */
function release(node: JsonObject, [claim, ...below]: readonly Claim[]): void {
  const child = claim && node[claim.key];
  if (!claim || !isObject(child)) return;
  release(child, below);
  if (below.length === 0 || isBare(child)) delete node[claim.key];
}

function isBare(node: JsonObject): boolean {
  for (const _key in node) return false;
  return true;
}

function graft(node: JsonObject, [claim, ...below]: readonly Claim[]): void {
  if (!claim) return;
  if (below.length === 0) {
    node[claim.key] = structuredClone(claim.node);
    return;
  }
  const existing = node[claim.key];
  const child = isObject(existing) ? existing : {};
  // `{}` says that the node itself is owned. Once it has children, `.` has to say so.
  if (claim.node['.'] || (child === existing && isBare(child))) child['.'] = {};
  node[claim.key] = child;
  graft(child, below);
}

/**
 * The incoming managedFields, with the restored paths given back to their old owners. The API server works out
 * ownership before the mutating hook, so a value that is only put back would be nobody's, and free to lose again.
 */
export function managedFieldsAfterRepair({ stored, incoming }: Write, restored: readonly Path[]): JsonObject[] {
  const trees = new Map<Entry, JsonObject>(incoming.entries.map((entry) => [entry, structuredClone(entry.fields)]));
  const treeOf = (entry: Entry): JsonObject => {
    const current = counterpart(entry, incoming.entries) ?? entry;
    const tree = trees.get(current) ?? {};
    trees.set(current, tree);
    return tree;
  };
  const parts = restored.map((path) => ownedPart(stored.ownership, path));
  for (const place of parts.map((path) => incoming.ownership.at(path))) {
    if (!place.insideAtomic) for (const claim of place.claims) release(treeOf(claim.entry), lineage(claim));
  }
  for (const claim of parts.flatMap((path) => stored.ownership.at(path).claims))
    graft(treeOf(claim.entry), lineage(claim));
  return [...trees].filter(([, tree]) => !isBare(tree)).map(([entry, fieldsV1]) => ({ ...entry.source, fieldsV1 }));
}
