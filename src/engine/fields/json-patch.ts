import jsonPatch from 'fast-json-patch';
import type { Parent } from './diff.js';
import { isContainer, isObject, type Json, type JsonObject } from './json.js';
import { idOf, Locator, positions } from './keyed-list.js';
import { isItem, type Path } from './path.js';

export type PatchOperation =
  | { readonly op: 'add'; readonly path: string; readonly value: Json }
  | { readonly op: 'remove'; readonly path: string };

export interface Restoration {
  readonly path: Path;
  readonly value: Json;
  /** For a list item, its position once those before it are back. */
  readonly index?: number;
}

/** The operation that restores a value, after those that make its missing parents. */
export interface PutBack<Source> {
  readonly source: Source;
  readonly operations: PatchOperation[];
}

/** A value that a diff found missing from its map or list. */
interface Missing {
  readonly path: Path;
  readonly value: Json;
  readonly parent: Parent;
}

/** Each lost item goes after the nearest item before it that survived, in whatever order the writer left those. */
function placeItems(missing: readonly Missing[]): Map<Missing, number> {
  const lists = new Map<Parent, Map<string, Missing>>();
  for (const each of missing) {
    const step = each.path.at(-1);
    if (!isItem(step)) continue;
    lists.set(each.parent, (lists.get(each.parent) ?? new Map<string, Missing>()).set(idOf(step), each));
  }
  const places = new Map<Missing, number>();
  for (const [{ before, after }, lost] of lists) {
    const step = lost.values().next().value?.path.at(-1);
    if (!isItem(step) || !Array.isArray(before) || !Array.isArray(after)) continue;
    const survivors = positions(after, step.names)?.byId;
    const anchored: { item: Missing; anchor: number }[] = [];
    let anchor = -1;
    for (const id of positions(before, step.names)?.byId.keys() ?? []) {
      const item = lost.get(id);
      const position = survivors?.get(id);
      if (position !== undefined) anchor = position;
      else if (item) anchored.push({ item, anchor });
    }
    anchored.sort((a, b) => a.anchor - b.anchor);
    for (const [inserted, { item, anchor }] of anchored.entries()) places.set(item, anchor + 1 + inserted);
  }
  return places;
}

export function restorationsOf(missing: readonly Missing[]): Restoration[] {
  const places = placeItems(missing);
  return missing.map((each) => ({ path: each.path, value: each.value, index: places.get(each) }));
}

/** Insertions shift positions, so they come last: the deepest lists first, and each list from its front. */
function inSafeOrder<Source extends Restoration>(restorations: readonly Source[]): Source[] {
  const fields = restorations.filter(({ index }) => index === undefined);
  const items = restorations.filter(({ index }) => index !== undefined);
  return [...fields, ...items.sort((a, b) => b.path.length - a.path.length || (a.index ?? 0) - (b.index ?? 0))];
}

/** A JSON Patch on `target`, a value at a time. A value whose place is gone gets no operations. */
export function putBack<Source extends Restoration>(
  target: JsonObject,
  restorations: readonly Source[],
): PutBack<Source>[] {
  const locator = new Locator();
  const made = new Set<string>();
  const inserted = new Map<string, number>();

  const operationsFor = ({ path, value, index }: Restoration): PatchOperation[] => {
    const parents = new Map<string, Json>();
    let pointer = '';
    let holder: Json | undefined = target;
    for (const [at, step] of path.entries()) {
      const last = at === path.length - 1;
      if (holder === undefined && !made.has(pointer)) parents.set(pointer, last && index !== undefined ? [] : {});
      else if (holder !== undefined && !isContainer(holder)) return [];

      if (last && index !== undefined && !isObject(holder)) {
        const earlier = inserted.get(pointer) ?? 0;
        inserted.set(pointer, earlier + 1);
        pointer += `/${Math.min(index, (Array.isArray(holder) ? holder.length : 0) + earlier)}`;
      } else {
        const key = Array.isArray(holder) ? locator.position(holder, step) : step;
        if (key === undefined || typeof key === 'object') return [];
        pointer += `/${jsonPatch.escapePathComponent(String(key))}`;
        holder = locator.child(holder, step);
      }
    }
    for (const parent of parents.keys()) made.add(parent);
    return [...parents, [pointer, value] as const].map(([path, value]) => ({ op: 'add', path, value }));
  };
  return inSafeOrder(restorations).map((source) => ({ source, operations: operationsFor(source) }));
}

/** Copies the maps and lists on the way to `pointer`, so that the library's edits reach neither object nor patch. */
function copyAlong(root: JsonObject, pointer: string, copies: Set<Json>): void {
  let holder = root;
  for (const key of pointer.split('/').slice(1, -1).map(jsonPatch.unescapePathComponent)) {
    const child = Object.hasOwn(holder, key) ? holder[key] : undefined;
    if (!isContainer(child)) return;
    const copy = copies.has(child) ? child : Array.isArray(child) ? [...child] : { ...child };
    copies.add(copy);
    holder[key] = copy;
    holder = copy as JsonObject;
  }
}

/** The patched object, or undefined if the patch does not apply. The library refuses paths through `__proto__`. */
export function tryPatch(target: JsonObject, patch: readonly PatchOperation[]): JsonObject | undefined {
  const result = { ...target };
  const copies = new Set<Json>();
  try {
    for (const operation of patch) {
      copyAlong(result, operation.path, copies);
      jsonPatch.applyOperation(result, operation, true);
    }
    return result;
  } catch {
    return undefined; // its error quotes the whole object, so it must reach no log
  }
}
