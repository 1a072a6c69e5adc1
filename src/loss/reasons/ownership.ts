import { countLeaves, difference } from '../../fields/fields-v1.js';
import { field, without } from '../../fields/json.js';
import { counterpart } from '../../fields/managed-fields.js';
import { isCondition } from '../../shape/conditions.js';
import type { Write } from '../../write/write.js';
import { inMetadata, isSubtree } from '../loss.js';
import { error, type Reason, SILENT, warning } from '../reason.js';

/** With no managedFields, the size of a loss is all there is to go by. */
export const untracked: Reason = {
  name: 'untracked',
  judge: (evidence) => (loss) => {
    const { stored, progress } = evidence.write;
    if (stored.tracked || loss.sign) return undefined;
    const why = 'The object has no managedFields to say whose this was.';
    const transient = isCondition(loss.path) && evidence.mostOfItsListSurvives(loss);
    // An audit policy may leave managedFields out of the log, though the object has them.
    return isSubtree(loss) && !transient && progress !== 'stored' ? error(why) : warning(why);
  },
};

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

/** A writer may remove what is its own, or nobody's. */
export const own: Reason = {
  name: 'own',
  judge(evidence) {
    const { write, policy } = evidence;
    const { manager } = write.writer;
    const patchesByApply =
      write.writer.applies &&
      !policy.managers.declarative(manager) &&
      evidence.roles.isGuest(manager) &&
      appliesAsPatch(write);
    const sharesStatus = write.stored.entries.some(
      (entry) => entry.manager !== manager && field(entry.fields, 'f:status') !== undefined,
    );
    return (loss) => {
      const { owners, others } = evidence.stake(loss);
      if (others.length > 0) return undefined;
      if (loss.sign) return SILENT;
      const givesWay = evidence.additionsBeside(loss).length > 0;
      if (inMetadata(loss, 'finalizers') && givesWay) {
        return warning('One finalizer replaces another, as when two loops of one binary each patch the whole list.');
      }
      if (loss.area === 'spec' && owners.length > 0 && isSubtree(loss) && policy.managers.shared(manager)) {
        return warning(`Many controllers write as "${manager}", so this may be another's.`);
      }
      if (loss.area === 'spec' && patchesByApply) {
        return warning('An apply is no patch: it drops all that this manager applied before and now leaves out.');
      }
      const wipesSharedList =
        isCondition(loss.path) &&
        givesWay &&
        sharesStatus &&
        evidence.lossesBeside(loss).length > 2 &&
        !evidence.mostOfItsListSurvives(loss);
      if (wipesSharedList && write.formerOwners.byPath.at(loss.path).insideAtomic) {
        return warning(
          'The writer owns these conditions only because it wrote the list last, and others write this status too.',
        );
      }
      return SILENT;
    };
  },
};
