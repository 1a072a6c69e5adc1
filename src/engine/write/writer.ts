import { equal } from '../fields/json.js';
import { counterpart, type Entry } from '../fields/managed-fields.js';
import { isItem } from '../fields/path.js';
import type { Edit } from './edit.js';

export interface Writer {
  /** Empty where the write names nobody, as a pure removal may. */
  readonly manager: string;
  /** It uses server-side apply. */
  readonly applies: boolean;
}

/** The one entry whose time this write moved. It reads no field sets, so every write can afford it. */
export function stampedEntry({ stored, incoming, update }: Edit): Entry | undefined {
  const stamped = incoming.entries.filter(
    (entry) =>
      entry.subresource === update.subresource && entry.time > (counterpart(entry, stored.entries)?.time ?? ''),
  );
  return stamped.length === 1 ? stamped[0] : undefined;
}

/** Narrows the candidates by each test in turn, skipping a test that none of them passes. */
function likeliest(candidates: readonly Entry[], tests: ((entry: Entry) => boolean)[]): Entry | undefined {
  const left = tests.reduce((entries, test) => (entries.some(test) ? entries.filter(test) : entries), candidates);
  return left.toSorted((a, b) => b.time.localeCompare(a.time))[0];
}

/** The request names a manager only if the client set one. Otherwise it is whoever owns what this write set. */
export function identifyWriter(write: Edit): Writer {
  const { stored, incoming, update } = write;
  if (update.operation === 'deletion') return { manager: update.fieldManager, applies: false };
  const hasChanged = (entry: Entry): boolean => !equal(entry.source, counterpart(entry, stored.entries)?.source);
  const setters = new Set<Entry>();
  for (const { path, after, reordered } of write.changes) {
    // To take anything out of an atomic list is to set that list.
    const isSet = after !== undefined || (path.some(isItem) && stored.ownership.at(path).insideAtomic);
    // A keyed list that is emptied keeps its old owner's claim on the list itself.
    const isEmptied = Array.isArray(after) && after.length === 0 && stored.ownership.at(path).keyNames !== undefined;
    if (isSet && !reordered && !isEmptied)
      for (const { entry } of incoming.ownership.at(path).claims) setters.add(entry);
  }
  const candidates = update.fieldManager
    ? [...incoming.entries, ...stored.entries].filter((entry) => entry.manager === update.fieldManager)
    : [...setters];
  // An earlier webhook may have changed a value that someone else still owns, so several entries can qualify.
  const entry =
    likeliest(candidates, [
      ({ subresource }) => subresource === update.subresource,
      hasChanged,
      (candidate) => setters.has(candidate),
    ]) ?? (update.fieldManager ? undefined : stampedEntry(write));
  return { manager: update.fieldManager || (entry?.manager ?? ''), applies: entry?.operation === 'Apply' };
}
