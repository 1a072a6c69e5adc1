import { field, isContainer, isObject, type Json } from './json.js';
import type { ItemStep, Path } from './path.js';

/** The fields that identify a list's items. A set of scalars has none. */
export type KeyNames = readonly string[];

const BY_VALUE: KeyNames = [];
const BY_UID: KeyNames = ['uid'];
const BY_TYPE: KeyNames = ['type'];

function isConditionList(path: Path): boolean {
  return path[0] === 'status' && path.at(-1) === 'conditions';
}

/** Keys that hold for every kind, with or without managedFields. */
export function conventionalKeys(path: Path): KeyNames | undefined {
  if (isConditionList(path)) return BY_TYPE;
  if (path.length !== 2 || path[0] !== 'metadata') return undefined;
  if (path[1] === 'finalizers') return BY_VALUE;
  return path[1] === 'ownerReferences' ? BY_UID : undefined;
}

function keyText(value: Json | undefined): string {
  return value === undefined || isContainer(value) ? '' : String(value);
}

export function stepTo(item: Json, names: KeyNames): ItemStep {
  return { names, values: names.length === 0 ? [keyText(item)] : names.map((name) => keyText(field(item, name))) };
}

export function idOf({ values }: ItemStep): string {
  return values.length === 1 ? (values[0] ?? '') : JSON.stringify(values);
}

/** Each item's position by its id, or undefined where the keys do not tell the items apart. */
export function positions(list: readonly Json[], names: KeyNames): Map<string, number> | undefined {
  const found = new Map<string, number>();
  for (const item of list) {
    if (names.length === 0 ? isContainer(item) : !isObject(item)) return undefined;
    const id = idOf(stepTo(item, names));
    if (found.has(id)) return undefined;
    found.set(id, found.size);
  }
  return found;
}
