import { unique } from '../text/collections.js';
import { clip, listed } from '../text/phrases.js';
import type { Rule } from './rule.js';
import type { WriteContext } from './write-context.js';

const MANAGERS_NAMED = 4;

/** Users, where this process saw them write. Another replica may have seen them instead, so else managers, latest first. */
function otherWriters({ write, earlier, evidence }: WriteContext): string[] {
  const users = (earlier.conflict?.users ?? []).filter((user) => user !== write.update.user);
  if (users.length > 0) return users;
  const managers = write.stored.entries.toSorted((a, b) => b.time.localeCompare(a.time)).map(({ manager }) => manager);
  const { shared } = evidence.policy.managers;
  return unique(managers)
    .filter((manager) => shared(manager) || !evidence.knownManagers.includes(manager))
    .slice(0, MANAGERS_NAMED);
}

/** One 409 is optimistic locking at work. Many in a row cost backoff, and point at one write site. */
export const conflictBurst: Rule = {
  id: 'conflict-burst',
  timing: 'stale',
  inspect(context) {
    const { write, earlier } = context;
    const burst = earlier.conflict?.burst;
    if (!burst) return [];
    const others = otherWriters(context);
    const target = burst.scope === 'object' ? 'this object' : `objects of kind ${clip(write.update.kind, 80)}`;
    const written = listed(burst.subresources.map((name) => (name ? `/${name}` : 'the main resource')));
    const rivals = others.length > 0 ? `Other writers: ${listed(others)}.` : 'No other writer was seen.';
    const cause = earlier.conflict?.isStuck ? ' It sends the same stale copy again and again.' : '';
    return [
      {
        severity: 'warning',
        reason: `one-${burst.scope}`,
        bug: earlier.conflict?.isStuck ? 'same-copy' : undefined,
        paths: [],
        owners: others,
        span: burst,
        message: `${context.who} has had ${burst.count} conflicts on ${target} in ${burst.seconds} s so far, writing ${written}.${cause} ${rivals}`,
        hint: 'Gather the changes of a reconcile into one patch, and read again before a retry. Its stale-write findings say what differed.',
      },
    ];
  },
};
