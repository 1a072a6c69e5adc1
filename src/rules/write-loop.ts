import type { Change } from '../fields/diff.js';
import { isObject, type Json, objectField, someScalar, without } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import { hash, hashValue } from '../history/hash.js';
import type { IdleWrite } from '../history/loops.js';
import type { Rule } from './rule.js';
import type { Scene } from './scene.js';
import { isTime } from './times.js';

const HINTS = {
  restamps: 'Keep a time as it is unless the state that it dates has changed, as meta.SetStatusCondition does.',
  reorders: 'Sort a list that you build from a map before you write it.',
  'timestamp-only':
    'Leave empty maps, empty lists and nulls out of what you apply, and skip the write when nothing differs.',
};

interface Idleness extends IdleWrite {
  readonly reason: keyof typeof HINTS;
  readonly paths: readonly Path[];
}

/** The same for two values that differ only in times and in the order of lists. */
function substance(value: Json | undefined): number {
  if (Array.isArray(value)) return hash('list', value.map(substance).sort().join());
  if (!isObject(value)) return isTime(value) ? 0 : hashValue(value);
  return hash(
    'map',
    Object.entries(value)
      .map(([key, inner]) => hash(key, `${substance(inner)}`))
      .sort()
      .join(),
  );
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

function idleness(scene: Scene): Idleness | undefined {
  const { changes, stored, update, vantage } = scene.write;
  if (changes.length > 0) {
    // Lists are the costly ones to compare, and most writes change a plain value too.
    if (changes.some((change) => !Array.isArray(change.before) && !isIdle(change)) || !changes.every(isIdle))
      return undefined;
    return {
      reason: changes.some(({ before, reordered }) => !reordered && someScalar(before, isTime))
        ? 'restamps'
        : 'reorders',
      paths: changes.map(({ path }) => path),
      replaces: hashValue(changes.map(({ before }) => before ?? null)),
    };
  }
  const { noOp } = scene;
  if (!noOp || (noOp.empties.length === 0 && vantage === 'mutate')) return undefined;
  return {
    reason: 'timestamp-only',
    paths: [['metadata', 'managedFields']],
    replaces: hash(
      ...stored.entries.filter((entry) => entry.manager === scene.writer.manager).map((entry) => entry.time),
    ),
    content: hashValue([
      without(update.before, ['metadata']),
      without(objectField(update.before, 'metadata'), ['managedFields', 'resourceVersion']),
    ]),
  };
}

/** A controller that wakes itself with each write. A busy one that changes real values is let through. */
export const writeLoop: Rule = {
  id: 'write-loop',
  timing: 'current',
  inspect(scene) {
    const idle = scene.write.update.dryRun ? undefined : idleness(scene);
    if (!idle) return [];
    const { reason, paths, replaces, content } = idle;
    const { writes, seconds } = scene.policy.data.thresholds['write-loop'];
    const span = scene.history.loops.count(scene.write, { replaces, content }, scene.now, { count: writes, seconds });
    if (!span) return [];
    const what = reason === 'reorders' ? 'the order of' : 'times in';
    return [
      {
        severity: 'warning',
        reason,
        paths,
        owners: [],
        span,
        message: `${scene.who} rewrote this object ${span.count} times in ${span.seconds} s, changing only ${what} ${scene.named(paths)}.`,
        hint: HINTS[reason],
      },
    ];
  },
};
