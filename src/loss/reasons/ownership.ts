import { isCondition } from '../../shape/conditions.js';
import { inMetadata, isSubtree } from '../losses.js';
import { error, type Reason, SILENT, warning } from '../reason.js';

/** With no managedFields, the size of a loss is all there is to go by. */
export const untracked: Reason = {
  name: 'untracked',
  judge: (evidence) => (loss) => {
    const { stored, progress } = evidence.write;
    if (stored.tracked) return undefined;
    const why = 'The object has no managedFields to say whose this was.';
    const transient = isCondition(loss.path) && evidence.mostOfItsListSurvives(loss);
    // An audit policy may leave managedFields out of the log, though the object has them.
    return isSubtree(loss) && !transient && progress !== 'stored' ? error(why) : warning(why);
  },
};

/** A writer may remove what is its own, or nobody's. */
export const own: Reason = {
  name: 'own',
  judge: (evidence) => (loss) => {
    const { owners, others } = evidence.stake(loss);
    if (others.length > 0) return undefined;
    const { manager } = evidence.write.writer;
    if (inMetadata(loss, 'finalizers') && evidence.additionsBeside(loss).length > 0) {
      return warning('One finalizer replaces another, as when two loops of one binary each patch the whole list.');
    }
    if (loss.area === 'spec' && owners.length > 0 && isSubtree(loss) && evidence.policy.managers.shared(manager)) {
      return warning(`Many controllers write as "${manager}", so this may be another's.`);
    }
    return SILENT;
  },
};
