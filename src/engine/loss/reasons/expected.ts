// Removals that healthy clusters make all day. Each is recorded, so that it can be undone, and alarms nobody.
import { formatPath, isItem, type Path } from '../../fields/path.js';
import { isConditionList } from '../../shape/conditions.js';
import type { Evidence } from '../evidence.js';
import { governsDeletion, inMetadata, isSubtree, type Loss } from '../loss.js';
import { info, type LossVerdict, type Reason, SILENT, warning } from '../reason.js';
import { DOUBTS } from '../signature.js';
import { judgeSign } from './signs.js';

/** The lists that a path leads through. */
const listsOn = (path: Path): string[] =>
  path.flatMap((step, at) => (isItem(step) ? formatPath(path.slice(0, at)) : []));

/** A person at kubectl names what goes, except that a merge patch replaces each list that it touches. */
export const namedByPerson: Reason = (loss, evidence) => {
  const { managers } = evidence.policy;
  const { manager } = evidence.write.writer;
  if (!managers.interactive(manager)) return undefined;
  const touched = evidence.remember(
    'lists',
    evidence.sets,
    (sets) => new Set(sets.flatMap(({ path }) => listsOn(path))),
  );
  const isCut = !loss.sign && loss.how === 'overwritten' && Array.isArray(loss.value);
  const isResent = loss.how !== 'replaced' && listsOn(loss.path).some((list) => touched.has(list));
  if (managers.listRewriting(manager) && (isCut || isResent))
    return warning('hand-over', 'A merge patch replaces a whole list, with only the items and fields that it repeats.');
  return evidence.isOwn(loss) && !evidence.namesakeOf(loss) ? SILENT : info('hand-over', 'A person names what goes.');
};

/** The parts of one program pass single things on: one loop begins a condition, and another ends it. */
function isHandedOn(loss: Loss, evidence: Evidence, standing: readonly Loss[]): boolean {
  const thingOf = (each: Loss): unknown => (evidence.goesWithTopLevelField(each) ? each.path[0] : each);
  const things = evidence.remember('things', standing, () => new Set(evidence.theirsAmong(standing).map(thingOf)));
  const isSeveral = isConditionList(loss.path) && Array.isArray(loss.value) && loss.value.length > 1;
  return things.size === 1 && things.has(thingOf(loss)) && !governsDeletion(loss) && !isSeveral;
}

/** A write that does nothing but remove most likely means to. It may also name no writer, and so be the owner's. */
function judgeBare(loss: Loss, evidence: Evidence, isKins: boolean): LossVerdict {
  const isUnnamed = evidence.write.writer.manager === '';
  if (isUnnamed && isKins) return info('bare-removal', 'By its name, the user is the owner.');
  const isWeighty =
    isSubtree(loss) ||
    inMetadata(loss, 'finalizers') ||
    (evidence.isEntry(loss) && evidence.goesWithTopLevelField(loss));
  // Controllers clear their own status all the time.
  const mayBeOwnStatus =
    loss.area === 'status' && isUnnamed && !(evidence.memory.mayWarn && evidence.knownManagers.length > 0);
  return (isWeighty && !mayBeOwnStatus ? warning : info)('bare-removal', DOUBTS['sets-nothing']);
}

export const expected: Reason = (loss, evidence, standing) => {
  const { roles, policy } = evidence;
  const { others } = evidence.ownersOf(loss);
  const theirs = evidence.write.stored.tracked ? evidence.theirsAmong(standing) : standing;
  if (inMetadata(loss, 'annotations') && !loss.sign && theirs.length === 1)
    return info('consumed', 'One annotation is all that another loses, as when a trigger is consumed.');
  if (evidence.isAdoption(loss)) return info('new-controller', DOUBTS.adopted);
  if (others.length === 0) return undefined;
  if (
    roles.writerDeploys &&
    others.every((owner) => policy.managers.declarative(owner) || policy.managers.creators(owner))
  )
    return info('pruned', 'A deploy tool prunes what an earlier manifest set.');
  const isKins = others.every((owner) => roles.isKin(owner));
  if (isKins && !loss.sign && isHandedOn(loss, evidence, standing)) return info('handed-on', DOUBTS.kin);
  if (roles.writerDeploys && loss.how !== 'replaced') return warning('pruned', DOUBTS['deploy-tool']);
  if (loss.sign) return judgeSign(loss, loss.sign, evidence);
  return evidence.setsAgainst(loss.area).length === 0 ? judgeBare(loss, evidence, isKins) : undefined;
};
