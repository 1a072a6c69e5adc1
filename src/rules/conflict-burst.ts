import { clip, listed, unique } from '../text/phrases.js';
import type { Rule } from './rule.js';
import type { Scene } from './scene.js';

/** Users, where this process saw them write; else the managers of the fields that differ. */
function otherWriters({ write, recall, evidence }: Scene): string[] {
  const users = (recall.conflict?.users ?? []).filter((user) => user !== write.update.user);
  if (users.length > 0) return users;
  const owners = write.differences.flatMap(({ path }) => write.stored.ownership.at(path).entries);
  return unique(owners.map((entry) => entry.manager)).filter((manager) => !evidence.knownManagers.includes(manager));
}

/** One 409 is optimistic locking at work. Many in a row cost backoff, and point at one write site. */
export const conflictBurst: Rule = {
  id: 'conflict-burst',
  timing: 'stale',
  inspect(scene) {
    const { write, recall } = scene;
    const burst = recall.conflict?.burst;
    if (!burst) return [];
    const others = otherWriters(scene);
    const target = burst.scope === 'object' ? 'this object' : `objects of kind ${clip(write.update.kind, 80)}`;
    const written = listed(burst.subresources.map((name) => (name ? `/${name}` : 'the main resource')));
    const rivals = others.length > 0 ? `Other writers: ${listed(others)}.` : 'No other writer was seen.';
    return [
      {
        severity: 'warning',
        reason: `one-${burst.scope}`,
        paths: [],
        owners: others,
        span: burst,
        message: `${scene.who} has had ${burst.count} conflicts on ${target} in ${burst.seconds} s so far, writing ${written}. ${rivals}`,
        hint: 'Gather the changes of a reconcile into one patch, and read again before a retry. Its stale-write findings say what differed.',
      },
    ];
  },
};
