import { without } from '../fields/json.js';
import { Evidence } from '../loss/evidence.js';
import type { Judgement } from '../loss/judge.js';
import { inMetadata, type Loss } from '../loss/loss.js';
import { overwritesIn } from '../loss/overwrites.js';
import { info, SILENT, warning } from '../loss/reason.js';
import { declared, isDeclared } from '../loss/reasons/declared.js';
import { notLost } from '../loss/reasons/not-lost.js';
import { draftsOf } from './loss-drafts.js';
import type { Rule } from './rule.js';
import { WriteContext } from './write-context.js';

const SHED = warning('shed', 'It deleted the object and created it again.');
const BY_KIN = info('kin', 'It deleted the object and created it again, and by their names the owner is a part of it.');
const REPLACED = info('replaced', 'It deleted the object and created it again.');

function judgeShed(evidence: Evidence): Judgement[] {
  const { losses, roles } = evidence;
  // The old object could not have gone until each finalizer's owner let it.
  const isShed = (loss: Loss): boolean =>
    loss.sign !== 'embedded' &&
    !inMetadata(loss, 'finalizers') &&
    declared(loss, evidence, losses) !== SILENT &&
    notLost(loss, evidence, losses) !== SILENT &&
    evidence.ownersOf(loss).others.length > 0;
  const isStrangers = (loss: Loss): boolean => evidence.ownersOf(loss).others.some((owner) => roles.isStranger(owner));
  const removals = new Set(losses.map(({ path }) => path));
  const replaced = overwritesIn(evidence).filter(
    ({ path }) => !removals.has(path) && !evidence.write.shape.isSecret(path),
  );
  return [
    ...losses.filter(isShed).map((loss) => ({ loss, verdict: isStrangers(loss) ? SHED : BY_KIN })),
    ...replaced.map((loss) => ({ loss, verdict: REPLACED })),
  ].filter(({ loss }) => !isDeclared(loss, evidence, 'recreate'));
}

/** A user deletes an object and makes it anew, without what others had put on it. To remake its own is let through. */
export const recreate: Rule = {
  id: 'recreate',
  timing: 'creation',
  inspect({ write, policy, earlier }) {
    if (!earlier.predecessor) return [];
    const { after, fieldManager } = write.update;
    const remake = write.as({
      before: without(earlier.predecessor, ['status']),
      after: without(after, ['status']),
      fieldManager: fieldManager || (write.incoming.entries[0]?.manager ?? ''),
    });
    const context = new WriteContext(new Evidence(remake, policy), earlier);
    const fix = (): string => 'Update the object in place, or carry over what you did not set.';
    return draftsOf(context, judgeShed(context.evidence), fix).map((draft) => ({ ...draft, write: remake }));
  },
};
