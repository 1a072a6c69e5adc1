import { isFact } from '../policy/vocabulary.js';
import { isCondition } from '../shape/conditions.js';
import type { Evidence } from './evidence.js';
import { inMetadata, isSubtree, type Loss } from './loss.js';
import { error, type LossVerdict, type Reason, SILENT, warning } from './reason.js';
import { collapse } from './reasons/collapse.js';
import { declared } from './reasons/declared.js';
import { expected, namedByPerson } from './reasons/expected.js';
import { mustStay } from './reasons/must-stay.js';
import { notLost } from './reasons/not-lost.js';
import { own } from './reasons/ownership.js';
import { whoeverOwnsIt } from './reasons/signs.js';
import { bugBehind, DOUBTS, doubtAbout, isDeployed, isGuestProgram } from './signature.js';

export interface Judgement {
  readonly loss: Loss;
  readonly verdict: LossVerdict;
}

export const IN_TEARDOWN = 'The object is being deleted or moved, so this is not blocked.';

export function sparedInTeardown(verdict: LossVerdict, { roles }: Evidence): LossVerdict {
  const isSpared = verdict.severity === 'error' && roles.inTeardown;
  return isSpared ? { ...verdict, severity: 'warning', why: IN_TEARDOWN, doubt: 'teardown' } : verdict;
}

/** With no managedFields, the size of a loss is all there is to go by. */
function untracked(loss: Loss, evidence: Evidence): LossVerdict {
  const doubt = isGuestProgram(loss, evidence);
  const isTransient = isCondition(loss.path) && evidence.mostOfItsListSurvives(loss);
  // An audit policy may leave managedFields out of the log, though the object has them.
  const isSure = isSubtree(loss) && !isTransient && !doubt && evidence.write.progress !== 'stored';
  return {
    ...(isSure ? error : warning)('untracked', 'The object has no managedFields to say whose this was.'),
    doubt,
  };
}

/** A loss of another's is a warning: more where it bears the signature of a known bug, and less where it is expected. */
const weighed: Reason = (loss, evidence, standing) => {
  const isAnothers = evidence.ownersOf(loss).others.length > 0;
  const doubt = isAnothers ? doubtAbout(loss, evidence, standing) : undefined;
  if (isAnothers && !doubt) {
    const verdict = isDeployed(loss, evidence)
      ? error('deployed', 'A deploy tool set this, and may put it back.')
      : error('collateral', '');
    return { ...verdict, bug: bugBehind(loss, evidence) };
  }
  // What a replica remembers of a user may excuse a loss, so that is asked only now that no error is at stake.
  const { memory } = evidence;
  if (doubt && inMetadata(loss, 'finalizers') && memory.mayWarn && memory.predatesTeardown()) return SILENT;
  const verdict =
    namedByPerson(loss, evidence, standing) ?? own(loss, evidence, standing) ?? expected(loss, evidence, standing);
  if (!doubt) return verdict ?? untracked(loss, evidence);
  return verdict === SILENT ? verdict : { ...(verdict ?? warning('doubtful', DOUBTS[doubt])), doubt };
};

/** The first that applies decides. */
const REASONS: readonly Reason[] = [declared, mustStay, collapse, whoeverOwnsIt, notLost, weighed];

/** The losses that are worth a word, in the order of their reasons. */
export function judgeLosses(evidence: Evidence): Judgement[] {
  const judgements: Judgement[] = [];
  let open = evidence.losses;
  for (const reason of REASONS) {
    if (open.length === 0) break;
    const standing = [...judgements.map(({ loss }) => loss), ...open];
    open = open.filter((loss) => {
      const verdict = reason(loss, evidence, standing);
      if (verdict === undefined || verdict === SILENT) return verdict === undefined;
      judgements.push({ loss, verdict: sparedInTeardown(verdict, evidence) });
      return false;
    });
  }
  return judgements;
}

/** One side sets it for the other to clear, as with a trigger annotation. No deploy tool makes such requests. */
export function isRequest(loss: Loss, evidence: Evidence): boolean {
  const { roles, policy } = evidence;
  const { others } = evidence.ownersOf(loss);
  if (loss.sign || others.length === 0 || others.some(policy.managers.declarative)) return false;
  const isLoneAnnotation = inMetadata(loss, 'annotations') && evidence.losses.length === 1;
  return (
    isLoneAnnotation ||
    (evidence.goesWithTopLevelField(loss) && !evidence.isEntry(loss)) ||
    others.every((owner) => roles.isKin(owner))
  );
}

/** The errors that the policy does not block. They are recorded apart from those that it does. */
export function isUnblockedGuess({ verdict }: Judgement, { policy, write }: Evidence): boolean {
  return (
    verdict.severity === 'error' && !isFact(verdict.reason) && policy.behaviourFor(write.update).blockAt === 'protected'
  );
}
