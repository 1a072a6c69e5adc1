import { equal, field } from '../fields/json.js';
import { counterpart, type Entry } from '../fields/managed-fields.js';
import type { Path } from '../fields/path.js';

/** The part of an object that a path lies in. `spec` stands for all content: `spec`, `data`, `rules` and so on. */
export type Area = 'spec' | 'status' | 'metadata';

export function areaOf([top]: Path): Area {
  return top === 'status' || top === 'metadata' ? top : 'spec';
}

export function hasStatusEntry(entries: readonly Entry[]): boolean {
  return entries.some((entry) => entry.subresource === 'status');
}

export type StatusFate = 'kept' | 'discarded' | 'unknown';

/**
 * What the API server will do with the status that a main-resource write carries. The request does not say
 * whether the kind has a status subresource, but managedFields does: ownership of an ignored half never moves.
 */
export function statusFate(before: readonly Entry[], after: readonly Entry[]): StatusFate {
  const all = [...before, ...after];
  if (hasStatusEntry(all)) return 'discarded';
  const claim = (entry: Entry | undefined) => field(entry?.fields, 'f:status');
  if (all.every((entry) => claim(entry) === undefined)) return after.length > 0 ? 'discarded' : 'unknown';
  const moved = (from: readonly Entry[], to: readonly Entry[]): boolean =>
    from.some((entry) => !equal(claim(entry), claim(counterpart(entry, to))));
  return moved(before, after) || moved(after, before) ? 'kept' : 'unknown';
}
