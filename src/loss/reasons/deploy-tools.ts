import { PLAIN_DOUBTS } from '../doubts.js';
import { error, info, type Reason, warning } from '../reason.js';

/** A deploy tool chooses the content of what it deploys, so its removals never block. */
export const pruned: Reason = {
  name: 'pruned',
  judge(evidence) {
    const { roles, policy } = evidence;
    if (!roles.writerDeploys) return () => undefined;
    const cameFromManifest = (owner: string): boolean => roles.isDeployTool(owner) || policy.managers.creators(owner);
    return (loss) => {
      if (evidence.stake(loss).others.every(cameFromManifest))
        return info('A deploy tool prunes what an earlier manifest set.');
      if (loss.how === 'replaced') return undefined; // a later reason says more
      return warning(
        'A deploy tool removes what another writer added: put it in the manifest, or have the tool ignore it.',
      );
    };
  },
};

/** What a deploy tool set, it will put back, so a program's removal of it is no hand-off, however bare the write. */
export const deployed: Reason = {
  name: 'deployed',
  judge(evidence) {
    const { roles, policy } = evidence;
    if (roles.writerIsPerson) return () => undefined;
    const deploysIt = (owner: string): boolean => policy.managers.declarative(owner) && !policy.managers.manual(owner);
    const doubts = PLAIN_DOUBTS.map(({ holds }) => holds(evidence));
    return (loss) => {
      const tools = loss.area === 'spec' ? evidence.stake(loss).others.filter(deploysIt) : [];
      if (tools.length === 0 || tools.some((tool) => roles.isKin(tool)) || doubts.some((holds) => holds(loss)))
        return undefined;
      return error('A deploy tool set this, and will put it back.');
    };
  },
};
