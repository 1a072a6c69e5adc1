import type { Rule } from './rule.js';

const TIMES = 'changing only times in';

const WORDS = {
  restamps: {
    what: TIMES,
    hint: 'Keep a time as it is unless the state that it dates has changed.',
  },
  reorders: { what: 'changing only the order of', hint: 'Sort a list that you build from a map before you write it.' },
  'new-ids': {
    what: 'changing only ids and times in',
    hint: 'Keep request ids and times out of status messages, and log them instead.',
  },
  flips: { what: 'only flipping', hint: 'Work the condition out first, and set it once a reconcile.' },
  unchanged: {
    what: 'changing nothing',
    hint: 'Skip the write when nothing differs, and requeue only when there is work.',
  },
  restless: {
    what: 'never coming to rest on',
    hint: 'Keep a generated value while it is valid, in place of making it anew on each pass.',
  },
  'timestamp-only': {
    what: TIMES,
    hint: 'Leave empty maps, empty lists and nulls out of what you apply, and skip the write when nothing differs.',
  },
};

/** A controller that wakes itself with each write. One that is busy for a while, or with its status, is let through. */
export const writeLoop: Rule = {
  id: 'write-loop',
  timing: 'current',
  inspect(context) {
    const { loop } = context.earlier;
    if (!loop?.unreported) return [];
    const { reason, paths, unreported: span } = loop;
    const { what, hint } = WORDS[reason];
    return [
      {
        severity: 'warning',
        reason,
        paths,
        owners: [],
        span,
        message: `${context.who} rewrote this object ${span.count} times in ${span.seconds} s, ${`${what} ${context.named(paths)}`.trim()}.`,
        hint,
      },
    ];
  },
};
