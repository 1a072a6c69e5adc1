import { hash } from 'node:crypto';
import { hashValue, hash as quickHash } from '../fields/hash.js';
import { formatPath } from '../fields/path.js';
import { Masking } from '../policy/masking.js';
import type { DraftFinding } from '../rules/rule.js';
import type { WriteContext } from '../rules/write-context.js';
import { apiVersionOf } from '../shape/api-version.js';
import { clip, printable } from '../text/phrases.js';
import { FINDING_SCHEMA, type Finding, type LostValues } from './finding.js';
import { hideText } from './hide-text.js';
import { recordLosses, recordPaths } from './lost-values.js';

const NAME_BYTES = 256;
const MAX_OWNERS = 20;
const MAX_SETS = 10;

/** An id begins with these digits, which all findings share that one decision would answer in the same words. */
const ALIKE_DIGITS = 8;
const APART_DIGITS = 12;

const digest = (parts: unknown, digits: number): string => hash('sha256', JSON.stringify(parts)).slice(0, digits);

/** The store keeps the ids of a record's latest writes alone, and a denial may name an older one. */
export const areAlike = (id: string, other: string): boolean =>
  [id, other].every(({ length }) => length === ALIKE_DIGITS + APART_DIGITS) &&
  other.startsWith(id.slice(0, ALIKE_DIGITS));

export type Outcome = Pick<Finding, 'rule' | 'cluster' | 'mode' | 'action' | 'wouldDeny'>;

/** The lost values as the log shows them and, where that hides some, as the store keeps them. */
function valuesOf(context: WriteContext, seen: DraftFinding): { shown: LostValues; exact?: LostValues } {
  if (!seen.losses) return { shown: recordPaths(seen.paths, context.masking) };
  const { policy } = context;
  const { write = context.write } = seen;
  const masking = seen.write ? new Masking(policy, write.update, 'log') : context.masking;
  const { exact, parts } = recordLosses(write, seen.losses, new Masking(policy, write.update, 'store'));
  const shown = hideText(exact, parts, masking);
  const holdsValues = exact.masked !== undefined || (shown !== exact && exact.restore !== undefined);
  return holdsValues ? { shown, exact } : { shown };
}

/** A deleted object comes back whole or not at all. */
function whyUnkept({ withheld }: LostValues): string | undefined {
  if (withheld === 'too-large') return ' It is too large to keep, so it cannot be restored.';
  return withheld && ' Its secret values are not kept, so it cannot be restored.';
}

/** Turns what a rule saw into the finding that is kept. Only the store may have `exact`. */
export function toFinding(
  context: WriteContext,
  seen: DraftFinding,
  { rule, cluster, mode, action, wouldDeny }: Outcome,
  now: number,
): { finding: Finding; exact?: LostValues } {
  const { update, stored, uid, identity, progress } = context.write;
  const { masking } = context;
  const { shown, exact } = valuesOf(context, seen);
  const { paths, omittedPaths, ...values } = shown;
  const unkept = rule === 'deletion' && action === 'logged' && whyUnkept(exact ?? shown);
  const time = new Date(now).toISOString();
  // A log that hides the stored version has only the time to tell one conflict from the next.
  const met = stored.resourceVersion || (update.conflicted ? time : '');
  const alike = [rule, update.user, update.group, update.kind, paths.toSorted()];
  const apart = [alike, seen.severity, identity, met, update.subresource, seen.standsApart ? seen.reason : ''];
  const name = (text: string): string => clip(text, 2 * NAME_BYTES);
  const finding: Finding = {
    schema: FINDING_SCHEMA,
    id: digest(alike, ALIKE_DIGITS) + digest(apart, APART_DIGITS),
    time,
    rule,
    severity: seen.severity,
    reason: seen.reason,
    ...(seen.doubt && { doubt: seen.doubt }),
    ...(seen.bug && { bug: seen.bug }),
    ...(seen.dropsOwn && { dropsOwn: true }),
    ...(cluster && { cluster: name(cluster) }),
    mode,
    action,
    wouldDeny,
    stage: progress === 'proposed' ? 'mutate' : 'validate',
    user: name(update.user),
    manager: name((seen.write ?? context.write).writer.manager),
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
    message: clip(printable(seen.message), 1200) + (unkept || ''),
    hint: unkept && seen.severity === 'info' ? 'If this was not meant, bring it back from a backup.' : seen.hint,
    ...(seen.span && { count: seen.span.count, seconds: seen.span.seconds }),
    ...values,
    textHidden: true,
  };
  return { finding, exact };
}

const CHANGES_AN_ATTEMPT = 64;

/**
 * What a write does, whichever stored version it meets. When the API server tries a patch again this stays the same.
 * When a value is put back and lost anew, its owner's time has moved or, within one second, history knows of it.
 */
export function attemptOf({ write, earlier }: WriteContext): number | undefined {
  const { identity, update, timing, changes, stored } = write;
  if (timing !== 'current' || changes.length === 0) return undefined;
  const effects = changes.slice(0, CHANGES_AN_ATTEMPT).map(({ path, before, after }) => {
    const times = after === undefined ? stored.ownership.at(path).entries.map(({ time }) => time) : [];
    return [formatPath(path), hashValue(after ?? before), ...times].join();
  });
  return quickHash(identity, update.user, update.subresource, earlier.lastWriteBack ?? '', ...effects);
}
