import type { Parent } from '../fields/diff.js';
import { isContainer } from '../fields/json.js';
import { isItem, type Path } from '../fields/path.js';
import { isCondition, isConditionList } from '../shape/conditions.js';
import { once } from '../text/collections.js';
import { type Area, areaOf } from '../write/halves.js';
import { type Evidence, oneThingAmong } from './evidence.js';
import { governsDeletion, inMetadata, type Loss } from './loss.js';

/** Something that makes the loss of another's value less than sure. */
interface Doubt<Context extends unknown[]> {
  readonly name: string;
  readonly why: string;
  holds(...context: Context): (loss: Loss) => boolean;
}

const tradesPlaces = (loss: Loss, evidence: Evidence): boolean =>
  evidence.lossesBeside(loss).length === 1 && evidence.additionsBeside(loss).length === 1;

/** These are about the loss itself, so they hold even for what a deploy tool set. */
export const PLAIN_DOUBTS: readonly Doubt<[Evidence]>[] = [
  {
    name: 'stand-in',
    why: 'The owner only stands in for an earlier writer, which may be this one.',
    holds: (evidence) => (loss) => evidence.stake(loss).others.every(evidence.policy.managers.standIns),
  },
  {
    name: 'replaced-whole',
    why: 'The value is replaced as one piece, which may be meant.',
    holds: () => (loss) => loss.how === 'overwritten',
  },
  {
    name: 'atomic',
    why: "Ownership covers the whole map or list, so this part may be the writer's own.",
    holds: (evidence) => (loss) =>
      evidence.write.formerOwners.byPath.at(loss.path).insideAtomic &&
      (!isCondition(loss.path) || evidence.mostOfItsListSurvives(loss)),
  },
  {
    name: 'flag',
    why: 'A typed client turns a flag off by leaving it out.',
    holds(evidence) {
      const isMinor = (loss: Loss): boolean =>
        loss.value === true || evidence.isBlank(loss) || evidence.stake(loss).others.length === 0;
      const onlyFlagsGo = once((parent: Parent) => evidence.lossesBeside({ parent }).every(isMinor));
      return (loss) => loss.value === true && onlyFlagsGo(loss.parent);
    },
  },
  {
    name: 'gives-way',
    why: 'It gives way to one new sibling, as a member of a union does.',
    holds: (evidence) => (loss) => loss.area === 'spec' && loss.path.length > 2 && tradesPlaces(loss, evidence),
  },
  {
    name: 'validation-rule',
    why: 'A validation rule names both it and a field that the write sets, and may force it out.',
    holds: (evidence) => (loss) => evidence.isCoupled(loss),
  },
  {
    name: 'other-version',
    why: 'Its owner wrote through another API version, and may have lost some other field to this write.',
    holds(evidence) {
      const { formerOwners, writer } = evidence.write;
      const hasNoClaim = (path: Path): boolean => formerOwners.byPath.at(path).claims.length === 0;
      const isAmbiguous = once(
        (area: Area) =>
          evidence.ownersOfRenamed(area).includes(writer.manager) ||
          evidence.sets.some(({ path, before }) => before !== undefined && areaOf(path) === area && hasNoClaim(path)),
      );
      return (loss) => hasNoClaim(loss.path) && isAmbiguous(loss.area);
    },
  },
  {
    name: 'built-in-union',
    why: 'It gives way to one new field, and the API server may not take the two together.',
    holds: (evidence) => (loss) =>
      evidence.write.shape.isBuiltIn &&
      loss.area !== 'metadata' &&
      !isItem(loss.path.at(-1)) &&
      !evidence.isEntry(loss) &&
      tradesPlaces(loss, evidence),
  },
  {
    name: 'under-switch',
    why: 'A discriminator above it changes, which may rule it out.',
    holds: (evidence) => (loss) =>
      !isContainer(loss.value) &&
      !evidence.isEntry(loss) &&
      loss.path.some((_step, at) => evidence.switches(loss.path.slice(0, at))),
  },
  {
    name: 'named-by-sibling',
    why: "A sibling's old value seems to name it, as a union's discriminator would.",
    holds: (evidence) => (loss) => evidence.isNamedBySibling(loss),
  },
  {
    name: 'released',
    why: 'The object may be released from its owners on purpose.',
    holds: () => (loss) => inMetadata(loss, 'ownerReferences') && loss.parent.after.length === 0,
  },
  {
    name: 'renamed-controller',
    why: 'The write also changes other status of that owner, so it may be the same controller under a new name.',
    holds(evidence) {
      const changed = evidence.sets.filter(({ path, before }) => path[0] === 'status' && before !== undefined);
      const overwritten = new Set(
        changed.flatMap(({ path }) => evidence.write.stored.ownership.at(path).entries.map(({ manager }) => manager)),
      );
      return (loss) =>
        loss.area === 'status' &&
        !isContainer(loss.value) &&
        evidence.stake(loss).others.some((owner) => overwritten.has(owner));
    },
  },
  {
    name: 'replace',
    why: 'The writer replaces the object with its manifest, which may be meant.',
    holds:
      ({ policy, write }) =>
      () =>
        policy.managers.wholesale(write.writer.manager),
  },
];

/** Any one of these is enough. */
export const DOUBTS: readonly Doubt<[Evidence, standing: readonly Loss[]]>[] = [
  {
    name: 'unnamed',
    why: 'The write names no field manager, so it may be the owner.',
    holds:
      ({ write }) =>
      () =>
        write.writer.manager === '',
  },
  ...PLAIN_DOUBTS,
  {
    name: 'author',
    why: 'The writer is the author of the object, and may mean to undo what others added.',
    holds:
      ({ roles }) =>
      (loss) =>
        loss.area !== 'status' && !governsDeletion(loss) && roles.writerIsAuthor,
  },
  {
    name: 'one-thing',
    why: 'It is the only thing that goes, and may have been left for this writer to take away.',
    holds(evidence, standing) {
      const { roles, policy } = evidence;
      const oneThing = oneThingAmong(standing, evidence);
      const isGuestProgram = (owner: string): boolean =>
        roles.isGuest(owner) && !policy.managers.manual(owner) && !policy.managers.declarative(owner);
      return (loss) => {
        if (!oneThing.has(loss)) return false;
        if (loss.area !== 'status') return evidence.stake(loss).others.every(isGuestProgram);
        return isCondition(loss.path) || isConditionList(loss.path) || roles.writerIsPerson;
      };
    },
  },
];
