import { type Evidence, goesWithTopLevelField } from './evidence.js';
import { inMetadata, type Loss } from './loss.js';
import { type Reason, type Verdict, warning } from './reason.js';
import { bareRemoval } from './reasons/bare-removal.js';
import { collapse } from './reasons/collapse.js';
import { collateral, doubtful } from './reasons/collateral.js';
import { declared, serverSide } from './reasons/declared.js';
import { deployed, pruned } from './reasons/deploy-tools.js';
import { consumed, handedOn, namedByPerson, newController } from './reasons/hand-over.js';
import { conditionDetail, moved, rekeyed, unionMember, zeroValue } from './reasons/not-lost.js';
import { own, untracked } from './reasons/ownership.js';
import { protectedPath, required } from './reasons/protected.js';
import { repeated } from './reasons/repeated.js';
import { atomicItem, defaulted, embedded, hollowed, repointed, unserved } from './reasons/signs.js';

/** The first reason that applies decides. docs/losses.md has the same list, with examples. */
export const REASONS: readonly Reason[] = [
  declared,
  serverSide,
  protectedPath,
  required,
  repeated,
  collapse,
  unserved,
  zeroValue,
  conditionDetail,
  unionMember,
  rekeyed,
  moved,
  consumed,
  newController,
  namedByPerson,
  hollowed,
  untracked,
  own,
  pruned,
  handedOn,
  atomicItem,
  embedded,
  defaulted,
  repointed,
  deployed,
  bareRemoval,
  doubtful,
  collateral,
];

export interface Judgement {
  readonly loss: Loss;
  readonly reason: Reason;
  readonly verdict: Verdict;
}

export const IN_TEARDOWN = warning('The object is being deleted or moved, so this is not blocked.');

/** The losses that are worth a word, in the order of their reasons. */
export function judgeLosses(evidence: Evidence): Judgement[] {
  const judgements: Judgement[] = [];
  let open = evidence.losses;
  for (const reason of REASONS) {
    if (open.length === 0) break;
    const judge = reason.judge(evidence, [...judgements.map(({ loss }) => loss), ...open]);
    open = open.filter((loss) => {
      const verdict = judge(loss);
      if (verdict?.severity === 'error' && evidence.roles.inTeardown)
        judgements.push({ loss, reason, verdict: IN_TEARDOWN });
      else if (verdict && verdict.severity !== 'silent') judgements.push({ loss, reason, verdict });
      return !verdict;
    });
  }
  return judgements;
}

/** One side sets it for the other to clear, as with a trigger annotation. No deploy tool makes such requests. */
export function isRequest(loss: Loss, evidence: Evidence): boolean {
  const { roles, policy } = evidence;
  const { others } = evidence.stake(loss);
  if (loss.sign || others.length === 0 || others.some(policy.managers.declarative)) return false;
  const isLoneAnnotation = inMetadata(loss, 'annotations') && evidence.losses.length === 1;
  return (
    isLoneAnnotation ||
    (goesWithTopLevelField(loss, evidence) && !evidence.isEntry(loss)) ||
    others.every((owner) => roles.isKin(owner))
  );
}
