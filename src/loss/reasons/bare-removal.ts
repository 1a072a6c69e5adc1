import { goesWithTopLevelField } from '../evidence.js';
import { isSubtree } from '../loss.js';
import { info, type Reason, SILENT, warning } from '../reason.js';

/** A write that does nothing but remove most likely means to. It may also name no writer, and so be the owner's. */
export const bareRemoval: Reason = {
  name: 'bare-removal',
  judge: (evidence) => (loss) => {
    if (evidence.setsAgainst(loss.area).length > 0) return undefined;
    const { knownManagers, roles } = evidence;
    if (!isSubtree(loss) && !(evidence.isEntry(loss) && goesWithTopLevelField(loss, evidence))) return SILENT;
    if ((loss.area === 'status' && knownManagers.length === 0) || evidence.isOwnAs(knownManagers, loss)) return SILENT;
    const mayBeOwner =
      evidence.write.writer.manager === '' && evidence.stake(loss).others.every((owner) => roles.isKin(owner));
    return mayBeOwner
      ? info('By its name, the user is the owner.')
      : warning('The write sets nothing else, so the removal may be meant.');
  },
};
