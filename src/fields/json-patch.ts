import jsonPatch from 'fast-json-patch';
import type { PatchOperation } from '../findings/finding.js';
import type { Loss } from '../loss/losses.js';
import type { Write } from '../write/write.js';
import { isContainer, type Json, type JsonObject } from './json.js';
import { idOf, stepTo } from './keyed-list.js';
import { Locator } from './locate.js';
import { isItem, type Path } from './path.js';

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

/** Each lost item goes after the nearest item before it that survived, in whatever order the writer left those. */
function placeItems(losses: readonly Loss[], locator: Locator): Map<Loss, number> {
  const lists = new Map<Loss['parent'], Map<string, Loss>>();
  for (const loss of losses) {
    const step = loss.path.at(-1);
    if (!isItem(step) || loss.how !== 'removed') continue;
    lists.set(loss.parent, (lists.get(loss.parent) ?? new Map<string, Loss>()).set(idOf(step), loss));
  }
  const places = new Map<Loss, number>();
  for (const [{ before, after }, lost] of lists) {
    const step = lost.values().next().value?.path.at(-1);
    if (!isItem(step) || !Array.isArray(before) || !Array.isArray(after)) continue;
    const anchored: { loss: Loss; anchor: number }[] = [];
    let anchor = -1;
    for (const item of before) {
      const itemStep = stepTo(item, step.names);
      const loss = lost.get(idOf(itemStep));
      if (loss) anchored.push({ loss, anchor });
      else anchor = locator.position(after, itemStep) ?? anchor;
    }
    anchored.sort((a, b) => a.anchor - b.anchor);
    for (const [inserted, item] of anchored.entries()) places.set(item.loss, item.anchor + 1 + inserted);
  }
  return places;
}

/** The lost values of a write, with large integers exact. */
export function restorationsOf(write: Write, losses: readonly Loss[]): Restoration[] {
  const locator = new Locator();
  const places = placeItems(losses, locator);
  const { before } = write.exactFor(losses.map(({ value }) => value));
  return losses.map((loss) => ({
    path: loss.path,
    value: before === write.update.before ? loss.value : (locator.valueAt(before, loss.path) ?? loss.value),
    index: places.get(loss),
  }));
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

      if (last && index !== undefined) {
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
