import { hash } from 'node:crypto';
import { hashValue, hash as quickHash } from '../fields/hash.js';
import { formatPath } from '../fields/path.js';
import { Masking } from '../policy/masking.js';
import type { DraftFinding } from '../rules/rule.js';
import type { WriteContext } from '../rules/write-context.js';
import { apiVersionOf } from '../shape/api-version.js';
import { clip, printable } from '../text/phrases.js';
import type { Write } from '../write/write.js';
import { FINDING_SCHEMA, type Finding, type LostValues } from './finding.js';
import { recordLosses, recordPaths } from './lost-values.js';

const NAME_BYTES = 256;
const MAX_OWNERS = 20;
const MAX_SETS = 10;

export type Outcome = Pick<Finding, 'rule' | 'cluster' | 'mode' | 'action' | 'wouldDeny'>;

/** Turns what a rule saw into the record that is kept. */
export function toFinding(
  context: WriteContext,
  seen: DraftFinding,
  { rule, cluster, mode, action, wouldDeny }: Outcome,
  now: number,
): Finding {
  const { update, stored, uid, identity, progress, writer } = context.write;
  const { write, masking } = context;
  const { paths, omittedPaths, ...values } = seen.losses
    ? recordLosses(write, seen.losses, masking)
    : recordPaths(seen.paths, masking);
  const time = new Date(now).toISOString();
  // A log that hides the stored version has only the time to tell one conflict from the next.
  const met = stored.resourceVersion || (update.conflicted ? time : '');
  const identifying = [
    rule,
    seen.severity,
    identity,
    met,
    update.subresource,
    update.user,
    paths.toSorted(),
    ...(seen.standsApart ? [seen.reason] : []),
  ];
  const name = (text: string): string => clip(text, 2 * NAME_BYTES);
  return {
    schema: FINDING_SCHEMA,
    id: hash('sha256', JSON.stringify(identifying)).slice(0, 16),
    time,
    rule,
    severity: seen.severity,
    reason: seen.reason,
    ...(seen.doubt && { doubt: seen.doubt }),
    ...(seen.bug && { bug: seen.bug }),
    ...(cluster && { cluster: name(cluster) }),
    mode,
    action,
    wouldDeny,
    stage: progress === 'proposed' ? 'mutate' : 'validate',
    user: name(update.user),
    manager: name(writer.manager),
    ...(update.pod && { pod: name(update.pod) }),
    subresource: name(update.subresource),
    object: {
      apiVersion: name(apiVersionOf(update)),
      kind: name(update.kind),
      namespace: name(update.namespace),
      name: name(update.name),
      uid: name(uid),
      resourceVersion: name(stored.resourceVersion),
    },
    paths,
    ...(omittedPaths && { omittedPaths }),
    owners: seen.owners.slice(0, MAX_OWNERS).map((owner) => clip(owner, NAME_BYTES)),
    ...(seen.sets?.length && { sets: recordPaths(seen.sets.slice(0, MAX_SETS), masking).paths.map(name) }),
    message: clip(printable(seen.message), 1200),
    hint: seen.hint,
    ...(seen.span && { count: seen.span.count, seconds: seen.span.seconds }),
    ...values,
  };
}

/** The lost values as the store may keep them, where the log's form hides some that it may. */
export function exactValues(
  { write, policy }: WriteContext,
  { losses }: DraftFinding,
  finding: Finding,
): LostValues | undefined {
  if (!losses || !finding.withheld) return undefined;
  const exact = recordLosses(write, losses, new Masking(policy, write.update, 'store'));
  return exact.restore || exact.masked ? exact : undefined;
}

const CHANGES_AN_ATTEMPT = 64;

/**
 * What a write does, whichever stored version it meets. When the API server tries a patch again this stays the same.
 * When a value is put back and lost anew, its owner's time has moved.
 */
export function attemptOf({ identity, update, timing, changes, stored }: Write): number | undefined {
  if (timing !== 'current' || changes.length === 0) return undefined;
  const effects = changes.slice(0, CHANGES_AN_ATTEMPT).map(({ path, before, after }) => {
    const times = after === undefined ? stored.ownership.at(path).entries.map(({ time }) => time) : [];
    return [formatPath(path), hashValue(after ?? before), ...times].join();
  });
  return quickHash(identity, update.user, update.subresource, ...effects);
}
