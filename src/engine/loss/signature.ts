import { equal, isContainer, type Json } from '../fields/json.js';
import { Locator, stepTo } from '../fields/keyed-list.js';
import { isItem, type Step } from '../fields/path.js';
import type { Bug } from '../policy/vocabulary.js';
import { isCondition } from '../shape/conditions.js';
import { groupBy } from '../text/collections.js';
import type { Evidence } from './evidence.js';
import { governsDeletion, inMetadata, type Loss } from './loss.js';

/** Each is a no to one of the three questions that make a loss of another's an error, in the order of asking. */
export const DOUBTS = {
  unnamed: 'The write names no field manager, so it may be the owner.',
  'stand-in': 'The owner only stands in for an earlier writer, which may be this one.',
  kin: 'By their names, the writer and the owner are parts of one program.',
  atomic: "Ownership covers the whole map or list, so this part may be the writer's own.",
  'renamed-controller':
    'The write also changes other status of that owner, so it may be the same controller under a new name.',

  'deploy-tool': 'A deploy tool removes what another writer added: put it in the manifest, or have the tool ignore it.',
  replace: 'The writer replaces the object with its manifest, which may be meant.',
  manual: 'A person runs this tool, and may mean it.',
  kubernetes: 'The writer is a part of Kubernetes, which is likely to mean it.',
  author: 'The writer is the author of the object, and may mean to undo what others added.',

  'replaced-whole': 'The value is replaced as one piece, which may be meant.',
  annotations: 'No label goes with them, and annotations are often left for another to take away.',
  'one-thing': 'It is the only member of its map or list that goes, so the writer may have picked it.',
  chosen: "Others' members of the same map or list stay, so the writer chose what goes.",
  'sets-nothing': 'The write sets nothing else, so the removal may be meant.',
  released: 'The object may be released from its owners on purpose.',
  adopted: 'A controller adopts the object.',
  flag: 'A typed client turns a flag off by leaving it out.',
  'gives-way': 'It gives way to a new sibling, as a member of a union does.',
  'built-in-union': 'It gives way to a new field, and the API server may not take the two together.',
  'validation-rule': 'A validation rule names both it and a field that the write sets, and may force it out.',
};
type Answer = keyof typeof DOUBTS | undefined;

/** The one bug that could explain a loss of this shape. In status, a list that goes whole counts as its items. */
export function bugBehind(loss: Loss, evidence: Evidence): Bug {
  if (governsDeletion(loss)) return 'lost-hold';
  const isStatusList = loss.area === 'status' && Array.isArray(loss.value);
  return isItem(loss.path.at(-1)) || evidence.isEntry(loss) || isStatusList ? 'assigned-whole' : 'old-types';
}

/** A listed deploy tool set this field and will put it back, so a program's removal of it is no hand-off. */
export function isDeployed(loss: Loss, evidence: Evidence): boolean {
  const { declarative, manual } = evidence.policy.managers;
  if (loss.area !== 'spec' || evidence.roles.writerIsPerson || bugBehind(loss, evidence) !== 'old-types') return false;
  return evidence.ownersOf(loss).others.some((owner) => declarative(owner) && !manual(owner));
}

function isAnothers(loss: Loss, evidence: Evidence): Answer {
  const { write, roles, policy } = evidence;
  const { others } = evidence.ownersOf(loss);
  // An entry that may be this user's shows that it goes by another name than the deploy tool's.
  const mayBeUsers = (manager: string): boolean => roles.isKin(manager) || policy.managers.shared(manager);
  const isNoTool = (): boolean =>
    isDeployed(loss, evidence) && write.stored.entries.some(({ manager }) => mayBeUsers(manager));
  if (write.writer.manager === '' && !isNoTool()) return 'unnamed';
  if (others.every(policy.managers.standIns)) return 'stand-in';
  if (!others.some((owner) => roles.isStranger(owner))) return 'kin';
  const isInAtomic = write.formerOwners.byPath.at(loss.path).insideAtomic && !isCondition(loss.path);
  if (isInAtomic || loss.sign === 'atomic-item') return 'atomic';
  if (loss.area !== 'status' || isContainer(loss.value)) return undefined;
  const overwritten = evidence.remember(
    'overwritten',
    evidence.sets,
    (sets) =>
      new Set(
        sets.flatMap(({ path, before }) =>
          path[0] === 'status' && before !== undefined ? write.stored.ownersOf(path) : [],
        ),
      ),
  );
  return others.some((owner) => overwritten.has(owner)) ? 'renamed-controller' : undefined;
}

export function isGuestProgram(loss: Loss, { roles, policy: { managers }, write: { writer } }: Evidence): Answer {
  if (roles.writerDeploys) return 'deploy-tool';
  if (managers.wholesale(writer.manager)) return 'replace';
  if (managers.manual(writer.manager) || managers.interactive(writer.manager)) return 'manual';
  if (roles.writerIsKubernetes) return 'kubernetes';
  return loss.area !== 'status' && !governsDeletion(loss) && roles.writerIsAuthor ? 'author' : undefined;
}

/** Another's member of the same map or list is still there. A scalar that the write overwrites is the writer's now. */
function sparesAnothers({ path, parent: { before, after } }: Loss, { write, policy }: Evidence): boolean {
  const last = path.at(-1);
  const holder = write.formerOwners.byPath.at(path.slice(0, -1));
  const locator = new Locator();
  const members = Array.isArray(before)
    ? before.map((item): [Step, Json] => [stepTo(item, isItem(last) ? last.names : []), item])
    : Object.entries(before);
  return members.some(([step, value]) => {
    const left = locator.child(after, step);
    if (isContainer(value) ? left === undefined : !equal(left, value)) return false;
    const { entries } = holder.child(step);
    return entries.length > 0 && !entries.some(({ manager }) => policy.sameManager(manager, write.writer.manager));
  });
}

function looksLikeBug(loss: Loss, evidence: Evidence, theirs: readonly Loss[]): Answer {
  const { area, path, value, how, parent } = loss;
  const bug = bugBehind(loss, evidence);
  const isIn = (map: string, each: Loss): boolean => each.path.slice(-2).includes(map);
  const beside = evidence.remember('by parent', theirs, () => groupBy(theirs, (each) => each.parent)).get(parent) ?? [];
  if (how === 'overwritten' || how === 'replaced') return 'replaced-whole';
  if (
    isIn('annotations', loss) &&
    !evidence.remember('labels', theirs, () => theirs.some((each) => isIn('labels', each)))
  )
    return 'annotations';
  if (bug === 'assigned-whole') {
    if (area === 'status' && Array.isArray(value)) return value.length < 2 ? 'one-thing' : undefined;
    if (beside.length < 2) return 'one-thing';
    return evidence.remember('spared', parent, () => sparesAnothers(loss, evidence)) ? 'chosen' : undefined;
  }
  if (evidence.setsAgainst(area).length === 0 && !isDeployed(loss, evidence)) return 'sets-nothing';
  if (inMetadata(loss, 'ownerReferences') && parent.after.length === 0) return 'released';
  if (bug === 'lost-hold') return evidence.isAdoption(loss) ? 'adopted' : undefined;
  if (evidence.remember('flags', beside, () => beside.every((each) => each.value === true))) return 'flag';
  const givesWay = evidence.lossesBeside(loss).length === 1 && evidence.additionsBeside(loss).length > 0;
  if (givesWay && area === 'spec' && path.length > 2) return 'gives-way';
  if (givesWay && evidence.write.shape.isBuiltIn) return 'built-in-union';
  return evidence.isCoupled(loss) ? 'validation-rule' : undefined;
}

/** The first doubt about a loss of another's. Where there is none, it bears the signature of its bug. */
export function doubtAbout(loss: Loss, evidence: Evidence, standing: readonly Loss[]): Answer {
  return (
    isAnothers(loss, evidence) ??
    isGuestProgram(loss, evidence) ??
    looksLikeBug(loss, evidence, evidence.theirsAmong(standing))
  );
}
