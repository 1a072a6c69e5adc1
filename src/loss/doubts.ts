import type { Parent } from '../fields/diff.js';
import { isContainer } from '../fields/json.js';
import {
  additionsTo,
  type Evidence,
  type Fact,
  isCondition,
  lossesIn,
  mostConditionsSurvive,
  setsAgainst,
} from './evidence.js';
import { inMetadata, isBlank, type Loss } from './losses.js';
import { liesUnderSwitch } from './union.js';

interface Doubt {
  readonly why: string;
  holds(loss: Loss, evidence: Evidence): boolean;
}

const onlyFlagsGo: Fact<Parent, boolean> = (evidence, parent) =>
  evidence
    .know(lossesIn, parent)
    .every((loss) => loss.value === true || isBlank(loss) || evidence.stake(loss).others.length === 0);

/** The managers whose status values this write changes. */
const statusOwnersOverwritten: Fact<void, Set<string>> = (evidence) => {
  const changed = evidence
    .know(setsAgainst, 'status')
    .filter(({ path, before }) => path[0] === 'status' && before !== undefined);
  const { ownership } = evidence.scene.write.stored;
  return new Set(changed.flatMap(({ path }) => ownership.at(path).entries.map((entry) => entry.manager)));
};

/** What makes the loss of another's value less than sure. Any one of these is enough. */
export const DOUBTS: readonly Doubt[] = [
  {
    why: 'The write names no field manager, so it may be the owner.',
    holds: (_loss, { scene }) => scene.writer.manager === '',
  },
  {
    why: 'The owner only stands in for an earlier writer, which may be this one.',
    holds: (loss, evidence) => evidence.stake(loss).others.every(evidence.scene.policy.managers.standIns),
  },
  {
    why: 'The value is replaced as one piece, which may be meant.',
    holds: (loss) => loss.how === 'overwritten',
  },
  {
    why: "Ownership covers the whole map or list, so this part may be the writer's own.",
    holds: (loss, evidence) =>
      evidence.scene.write.stored.ownership.at(loss.path).insideAtomic &&
      (!isCondition(loss) || mostConditionsSurvive(evidence, loss)),
  },
  {
    why: 'A typed client turns a flag off by leaving it out.',
    holds: (loss, evidence) => loss.value === true && evidence.know(onlyFlagsGo, loss.parent),
  },
  {
    why: 'It gives way to one new sibling, as a member of a union does.',
    holds: (loss, evidence) =>
      loss.area === 'spec' &&
      loss.path.length > 2 &&
      evidence.know(lossesIn, loss.parent).length === 1 &&
      evidence.know(additionsTo, loss.parent).length === 1,
  },
  {
    why: 'A discriminator above it changes, which may rule it out.',
    holds: (loss, evidence) => !isContainer(loss.value) && liesUnderSwitch(loss, evidence),
  },
  {
    why: 'The object may be released from its owners on purpose.',
    holds: (loss) => inMetadata(loss, 'ownerReferences') && loss.parent.after.length === 0,
  },
  {
    why: 'The write also changes other status of that owner, so it may be the same controller under a new name.',
    holds: (loss, evidence) =>
      loss.area === 'status' &&
      !isContainer(loss.value) &&
      evidence.stake(loss).others.some((owner) => evidence.know(statusOwnersOverwritten).has(owner)),
  },
  {
    why: 'The writer replaces the object with its manifest, which may be meant.',
    holds: (_loss, { scene }) =>
      scene.appliesClientSide || (!scene.writer.applies && scene.policy.managers.wholesale(scene.writer.manager)),
  },
  {
    why: 'The manifest may hold an empty placeholder that a controller fills in again.',
    holds: (loss, { scene }) => loss.how === 'emptied' && scene.isDeclarative,
  },
];
