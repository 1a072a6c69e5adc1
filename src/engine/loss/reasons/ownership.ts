import { countLeaves, difference } from '../../fields/fields-v1.js';
import { field, without } from '../../fields/json.js';
import { counterpart } from '../../fields/managed-fields.js';
import { isCondition } from '../../shape/conditions.js';
import { clip } from '../../text/phrases.js';
import type { Write } from '../../write/write.js';
import type { Evidence } from '../evidence.js';
import { inMetadata, isSubtree, type Loss } from '../loss.js';
import { info, type Reason, SILENT, warning } from '../reason.js';

/** The apply keeps none of the content that this manager alone had, and claims something else. */
function appliesAsPatch({ writer, stored, incoming }: Write): boolean {
  const entry = stored.entries.find(
    ({ manager, operation, subresource }) => manager === writer.manager && operation === 'Apply' && subresource === '',
  );
  const heir = entry && counterpart(entry, incoming.entries);
  if (!entry || !heir || heir.apiVersion !== entry.apiVersion) return false;
  const others = stored.entries.filter((other) => other !== entry);
  const alone = others.reduce(
    (left, other) => difference(left, other.fields) ?? {},
    without(entry.fields, ['f:metadata', 'f:status']),
  );
  const dropped = difference(alone, heir.fields);
  return (
    dropped !== undefined &&
    countLeaves(dropped) === countLeaves(alone) &&
    difference(heir.fields, entry.fields) !== undefined
  );
}

/** Why the removal of the writer's own value may be a slip all the same. */
function slipIn(loss: Loss, evidence: Evidence): string | undefined {
  const { write, policy, roles } = evidence;
  const { manager, applies } = write.writer;
  const givesWay = evidence.additionsBeside(loss).length > 0;
  if (inMetadata(loss, 'finalizers') && givesWay)
    return 'One finalizer replaces another, as when two loops of one binary each patch the whole list.';
  if (
    loss.area === 'spec' &&
    isSubtree(loss) &&
    policy.managers.shared(manager) &&
    evidence.ownersOf(loss).owners.length > 0
  )
    return `Many controllers write as "${manager}", so this may be another's.`;
  const isGuestApplier = applies && !policy.managers.declarative(manager) && roles.isGuest(manager);
  if (loss.area === 'spec' && isGuestApplier && evidence.remember('as a patch', write, appliesAsPatch))
    return 'An apply is no patch: it drops all that this manager applied before and now leaves out.';
  const wipesSharedList =
    isCondition(loss.path) &&
    givesWay &&
    evidence.lossesBeside(loss).length > 2 &&
    !evidence.mostOfItsListSurvives(loss) &&
    write.formerOwners.byPath.at(loss.path).insideAtomic &&
    write.stored.entries.some((entry) => entry.manager !== manager && field(entry.fields, 'f:status') !== undefined);
  return wipesSharedList
    ? 'The writer owns these conditions only because it wrote the list last, and others write this status too.'
    : undefined;
}

/** A writer may remove what is its own, or nobody's. Two users under one manager name own each other's values. */
export const own: Reason = (loss, evidence) => {
  if (!evidence.isOwn(loss)) return undefined;
  const slip = loss.sign ? undefined : slipIn(loss, evidence);
  if (slip) return warning('own', slip);
  const user = evidence.namesakeOf(loss);
  if (user === undefined) return SILENT;
  const { roles, memory, policy, write } = evidence;
  const isBare = evidence.setsAgainst(loss.area).length === 0 && !isSubtree(loss) && !inMetadata(loss, 'finalizers');
  const isExpected =
    isBare || roles.writerDeploys || policy.managers.manual(write.writer.manager) || roles.isKinUser(user);
  const why = `${clip(user, 200)} was last seen to set it, under the same manager name.`;
  return (isExpected || !memory.mayWarn ? info : warning)('shared-name', why);
};
