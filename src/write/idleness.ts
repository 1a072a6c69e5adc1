import type { Change } from '../fields/diff.js';
import { hash, hashValue } from '../fields/hash.js';
import { isObject, isTime, type Json, objectField, someScalar, without } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { Write } from './write.js';

/** How a write manages to change nothing of substance. */
export interface Idleness {
  readonly reason: 'restamps' | 'reorders' | 'timestamp-only';
  readonly paths: readonly Path[];
  /** A hash of the stored values that it replaces. If these are the same next time, it was not stored. */
  readonly replaces: number;
  /** For a write that leaves no trace, a hash of the object's content. */
  readonly content?: number;
}

/** The same for two values that differ only in times and in the order of lists. */
function substance(value: Json | undefined): number {
  if (Array.isArray(value)) return hash('list', value.map(substance).sort().join());
  if (!isObject(value)) return isTime(value) ? 0 : hashValue(value);
  const fields = Object.entries(value).map(([key, inner]) => hash(key, `${substance(inner)}`));
  return hash('map', fields.sort().join());
}

function isIdle({ before, after, reordered }: Change): boolean {
  if (reordered || (isTime(before) && isTime(after))) return true;
  return (
    Array.isArray(before) &&
    Array.isArray(after) &&
    before.length === after.length &&
    substance(before) === substance(after)
  );
}

/** Undefined for a write that does real work. */
export function idlenessOf(write: Write): Idleness | undefined {
  const { changes, stored, update } = write;
  if (changes.length > 0) {
    // Lists are the costly ones to compare, and most writes change a plain value too.
    if (changes.some((change) => !Array.isArray(change.before) && !isIdle(change)) || !changes.every(isIdle))
      return undefined;
    const restamps = changes.some(({ before, reordered }) => !reordered && someScalar(before, isTime));
    return {
      reason: restamps ? 'restamps' : 'reorders',
      paths: changes.map(({ path }) => path),
      replaces: hashValue(changes.map(({ before }) => before ?? null)),
    };
  }
  if (!write.noOp) return undefined;
  const metadata = without(objectField(update.before, 'metadata'), ['managedFields', 'resourceVersion']);
  return {
    reason: 'timestamp-only',
    paths: [['metadata', 'managedFields']],
    replaces: hash(...stored.entries.filter(({ manager }) => manager === write.writer.manager).map(({ time }) => time)),
    content: hashValue({ ...update.before, metadata }),
  };
}
