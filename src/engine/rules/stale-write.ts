import type { Entry } from '../fields/managed-fields.js';
import type { Path } from '../fields/path.js';
import { unique } from '../text/collections.js';
import { clip, listed } from '../text/phrases.js';
import type { Rule } from './rule.js';
import type { WriteContext } from './write-context.js';

interface Case {
  readonly reason: string;
  readonly likely: string;
  readonly hint: string;
}

const sameCopy = (times: number): Case => ({
  reason: 'same-copy',
  likely: `It has now sent this same copy ${times} times.`,
  hint: 'Read the object again before each retry, or patch only your own fields with no resourceVersion.',
});

const OWN_CACHE: Case = {
  reason: 'own-cache',
  likely: 'Most likely it outran its own cache: the last write looks like its own.',
  hint: 'Carry on from the object that your last write returned, or write once a reconcile.',
};

const otherWriter = (writers: readonly string[]): Case => ({
  reason: 'other-writer',
  likely: `Most likely another writer got in between: ${listed(writers, 150)}.`,
  hint: 'Requeue and read again, or patch only your own fields with no resourceVersion.',
});

const unknown = (managers: readonly string[]): Case => ({
  reason: 'unknown',
  likely:
    managers.length > 0
      ? `The last write was by ${listed(managers, 150)}, which may be this writer.`
      : 'Nothing seen here tells who wrote in between.',
  hint: 'Read the object again before you write, or patch only your own fields.',
});

/** The entries written last. Times count whole seconds, so among equals, those that own a differing field. */
function lastWriters(entries: readonly Entry[], owners: ReadonlySet<Entry>): string[] {
  const latest = entries
    .map((entry) => entry.time)
    .sort()
    .at(-1);
  const last = entries.filter((entry) => entry.time === latest);
  const owning = last.filter((entry) => owners.has(entry));
  return unique((owning.length > 0 ? owning : last).map((entry) => entry.manager));
}

/** No request holds the copy that the writer started from, so each case is a likelihood. */
function likelyCase(context: WriteContext, owners: ReadonlySet<Entry>): Case {
  const { write, earlier, policy } = context;
  const { knownManagers } = context.evidence;
  const { timesSent = 1, isStuck, usersSince: users = [] } = earlier.conflict ?? {};
  if (isStuck) return sameCopy(timesSent);

  const otherUsers = users.filter((user) => user !== write.update.user);
  if (otherUsers.length > 0) return otherWriter(otherUsers);

  // Another replica may have seen the other writes, so managedFields has to agree.
  const managers = lastWriters(write.stored.entries, owners);
  const otherManagers = managers.filter((manager) => !knownManagers.includes(manager));
  const wroteLast = otherManagers.length < managers.length;
  if (users.length > 0 && (wroteLast || knownManagers.length === 0)) return OWN_CACHE;
  if (knownManagers.length > 0 && otherManagers.length > 0) return otherWriter(otherManagers);
  return wroteLast && !managers.some(policy.managers.shared) ? OWN_CACHE : unknown(managers);
}

/** The differing fields, grouped by who set them, latest first. An entry's time is that of its last write. */
function describeDifferences(context: WriteContext, byOwner: ReadonlyMap<Entry | undefined, Path[]>): string {
  const groups = [...byOwner].sort(([a], [b]) => (b?.time ?? '').localeCompare(a?.time ?? ''));
  const phrases = groups.map(([entry, paths]) => {
    const owner = entry
      ? `set by ${clip(entry.manager, 60)}, whose last write was at ${clip(entry.time, 30)}`
      : 'no owner';
    return `${context.named(paths, 110)} (${owner})`;
  });
  return phrases.length > 0
    ? `It differs in ${listed(phrases, 400)}, the writer's own changes included.`
    : 'No field is seen to differ.';
}

/** Explains a 409 before it happens, which the API server's own message does not. */
export const staleWrite: Rule = {
  id: 'stale-write',
  timing: 'stale',
  inspect(context) {
    const { differences, stored, incoming } = context.write;
    const byOwner = new Map<Entry | undefined, Path[]>();
    for (const { path } of differences) {
      const { entries } = stored.ownership.at(path);
      for (const entry of entries.length > 0 ? entries : [undefined]) {
        const paths = byOwner.get(entry) ?? [];
        paths.push(path);
        byOwner.set(entry, paths);
      }
    }
    const owners = new Set(stored.entries.filter((entry) => byOwner.has(entry)));
    const { reason, likely, hint } = likelyCase(context, owners);
    const copy = incoming.resourceVersion
      ? `a copy at resourceVersion ${clip(incoming.resourceVersion, 24)}`
      : 'an old copy';
    const isStuck = context.earlier.conflict?.isStuck;
    const current = stored.resourceVersion ? `, but ${clip(stored.resourceVersion, 24)} is stored` : '';
    return [
      {
        severity: 'info',
        reason,
        isRoutine: !isStuck,
        standsApart: isStuck,
        paths: differences.map(({ path }) => path),
        owners: unique([...owners].map((entry) => entry.manager)),
        message: `${context.who} writes from ${copy}${current}, so it gets a 409. ${likely} ${describeDifferences(context, byOwner)}`,
        hint,
      },
    ];
  },
};
