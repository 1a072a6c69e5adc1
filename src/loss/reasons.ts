import { hasStatusEntry } from '../write/halves.js';
import { allDataGoes, collapse, mostlyGoes } from './collapse.js';
import { isDeclared } from './declared.js';
import { DOUBTS } from './doubts.js';
import { additionsTo, type Evidence, isCondition, mostConditionsSurvive, setsAgainst } from './evidence.js';
import { handOver } from './hand-over.js';
import { inMetadata, isBlank, isSubtree, type Loss } from './losses.js';
import { switchedMaps } from './union.js';
import { error, type Judge, SILENT, type Verdict, warning } from './verdict.js';

export interface Reason {
  readonly name: string;
  readonly judge: Judge;
  /** The API server may refuse such a write before the validating hook can explain it. */
  readonly urgent?: boolean;
}

const declared: Judge = (loss, evidence) => (isDeclared(loss, evidence) ? SILENT : undefined);

/** With a status subresource, a main write cannot touch status: the API server cleared it, as for a Service's new type. */
const serverSide: Judge = (loss, evidence) => {
  const { update, stored } = evidence.scene.write;
  if (loss.area !== 'status' || update.subresource !== '' || !hasStatusEntry(stored.entries)) return undefined;
  return evidence.know(switchedMaps).has('spec')
    ? SILENT
    : warning('The API server itself seems to have cleared this.');
};

const protectedPath: Judge = (loss, { scene }) =>
  loss.isProtected ? error(`The policy protects ${scene.named([loss.path], 100)}.`) : undefined;

/** A typed client leaves out `false`, `0`, `""` and `{}`, and means nothing by it. */
const zeroValue: Judge = (loss) => (isBlank(loss) ? SILENT : undefined);

const untracked: Judge = (loss, evidence) => {
  if (evidence.scene.write.stored.tracked) return undefined;
  const why = 'The object has no managedFields to say whose this was.';
  const transient = isCondition(loss) && mostConditionsSurvive(evidence, loss);
  // An audit policy may leave managedFields out of the log, though a webhook would have seen them.
  const mayBeOmitted = evidence.scene.write.vantage === 'stored';
  return isSubtree(loss) && !transient && !mayBeOmitted ? error(why) : warning(why);
};

const own: Judge = (loss, evidence) => {
  const { owners, others } = evidence.stake(loss);
  if (others.length > 0) return undefined;
  const { writer, policy } = evidence.scene;
  if (inMetadata(loss, 'finalizers') && evidence.know(additionsTo, loss.parent).length > 0) {
    return warning('One finalizer replaces another, as when two loops of one binary each patch the whole list.');
  }
  if (loss.area === 'spec' && owners.length > 0 && isSubtree(loss) && policy.managers.shared(writer.manager)) {
    return warning(`Many controllers write as "${writer.manager}", so this may be another's.`);
  }
  if (writer.applies && loss.path[0] === 'spec' && loss.path.length === 2 && evidence.know(mostlyGoes, 'spec')) {
    return warning('The apply leaves out most of the spec that this manager applied before.');
  }
  return SILENT;
};

const bareRemoval: Judge = (loss, evidence) => {
  if (evidence.know(setsAgainst, loss.area).length > 0) return undefined;
  if (!isSubtree(loss) && !(loss.path[0] === 'data' && evidence.know(allDataGoes))) return SILENT;
  const { knownManagers, policy } = evidence.scene;
  if (loss.area === 'status' && knownManagers.length === 0) return SILENT;
  const { others } = evidence.stakeOf(loss, (owner) => knownManagers.some((known) => policy.sameManager(known, owner)));
  return others.length > 0 ? warning('The write sets nothing else, so the removal may be meant.') : SILENT;
};

const doubtful: Judge = (loss, evidence) => {
  const doubt = DOUBTS.find(({ holds }) => holds(loss, evidence));
  return doubt && warning(doubt.why);
};

/** The first reason that applies decides. */
export const REASONS: readonly Reason[] = [
  { name: 'declared', judge: declared },
  { name: 'server-side', judge: serverSide },
  { name: 'protected', judge: protectedPath, urgent: true },
  { name: 'collapse', judge: collapse, urgent: true },
  { name: 'zero-value', judge: zeroValue },
  { name: 'hand-over', judge: handOver },
  { name: 'untracked', judge: untracked },
  { name: 'own', judge: own },
  { name: 'bare-removal', judge: bareRemoval },
  { name: 'doubtful', judge: doubtful },
  { name: 'collateral', judge: () => error('') },
];

export interface Judgement {
  readonly loss: Loss;
  readonly reason: Reason;
  readonly verdict: Verdict;
}

export function judge(loss: Loss, evidence: Evidence): Judgement {
  for (const reason of REASONS) {
    const verdict = reason.judge(loss, evidence);
    if (verdict?.severity === 'error' && evidence.scene.inTeardown) {
      return { loss, reason, verdict: warning('The object is being deleted or moved, so this is not blocked.') };
    }
    if (verdict) return { loss, reason, verdict };
  }
  throw new Error('the last reason applies to every loss');
}
