import { field, isContainer, isObject, type Json, type JsonObject } from './json.js';
import { parseJson } from './json-text.js';
import { idOf, type KeyNames, stepTo } from './keyed-list.js';
import type { Step } from './path.js';

/** The list items that one node of a FieldsV1 tree names: the raw key of each, by item id. */
export type ItemKeys = Map<string, string>;

/** The item that a `k:{...}` or `v:...` key stands for. Positions (`i:`) identify nothing across a write. */
function parseItemKey(key: string): Json | undefined {
  const keyed = key.startsWith('k:');
  if (!keyed && !key.startsWith('v:')) return undefined;
  try {
    const item = parseJson(key.slice(2));
    return (keyed ? isObject(item) : !isContainer(item)) ? item : undefined;
  } catch {
    return undefined; // clients may write anything into managedFields
  }
}

/** Reads the same list node of several managers. `names` is undefined where none of them names an item. */
export function readItems(nodes: readonly JsonObject[]): { names: KeyNames | undefined; keys: ItemKeys[] } {
  const found = new Set<string>();
  const parsed = nodes.map((node) => {
    const items: [Json, string][] = [];
    for (const key of Object.keys(node)) {
      const item = parseItemKey(key);
      if (item === undefined) continue;
      items.push([item, key]);
      if (isObject(item)) for (const name of Object.keys(item)) found.add(name);
    }
    return items;
  });
  const names = [...found].sort();
  return {
    names: parsed.some((items) => items.length > 0) ? names : undefined,
    keys: parsed.map((items) => new Map(items.map(([item, key]) => [idOf(stepTo(item, names)), key]))),
  };
}

/** A node with no children: its manager owns the value as one piece. */
export function isLeaf(node: JsonObject): boolean {
  for (const key in node) if (key !== '.') return false;
  return true;
}

/** How many values a FieldsV1 tree owns. */
export function countLeaves(node: Json | undefined): number {
  if (!isObject(node)) return 0;
  if (isLeaf(node)) return 1;
  return Object.entries(node).reduce((sum, [key, child]) => sum + (key === '.' ? 0 : countLeaves(child)), 0);
}

/** The part of one FieldsV1 tree that the other does not own. Undefined where there is none. */
export function difference(node: JsonObject, other: Json | undefined): JsonObject | undefined {
  if (other === undefined) return node;
  const children = Object.entries(node).flatMap(([key, child]) => {
    const left = key !== '.' && isObject(child) ? difference(child, field(other, key)) : undefined;
    return left ? [[key, left] as const] : [];
  });
  return children.length > 0 ? Object.fromEntries(children) : undefined;
}

/** The step of a path that a key stands for. */
export function stepOf(key: string): Step | undefined {
  if (key.startsWith('f:')) return key.slice(2);
  const item = parseItemKey(key);
  return item === undefined ? undefined : stepTo(item, isObject(item) ? Object.keys(item).sort() : []);
}
