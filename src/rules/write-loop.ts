import type { Rule } from './rule.js';

const HINTS = {
  restamps: 'Keep a time as it is unless the state that it dates has changed, as meta.SetStatusCondition does.',
  reorders: 'Sort a list that you build from a map before you write it.',
  'timestamp-only':
    'Leave empty maps, empty lists and nulls out of what you apply, and skip the write when nothing differs.',
};

/** A controller that wakes itself with each write. A busy one that changes real values is let through. */
export const writeLoop: Rule = {
  id: 'write-loop',
  timing: 'current',
  inspect(scene) {
    const { loop } = scene.recall;
    if (!loop?.unreported) return [];
    const { reason, paths, unreported: span } = loop;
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
