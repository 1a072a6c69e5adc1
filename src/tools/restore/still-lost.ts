import type { KubeConfig } from '@kubernetes/client-node';
import type { StoredFinding } from '../../engine/findings/finding.js';
import type { Policy } from '../../engine/policy/policy.js';
import { changedObjects } from './choose.js';
import { deletedObjects } from './choose-deleted.js';
import { restoreFleet } from './fleet-restore.js';

/** The losses that a restore would undo, or whose objects cannot be read. It writes nothing. */
export async function unrestored(
  config: KubeConfig,
  losses: readonly StoredFinding[],
  policy: Policy,
): Promise<StoredFinding[]> {
  const choice = { chosen: new Set(losses), isNamed: false, paths: [], policy, audience: 'log' } as const;
  const objects = [deletedObjects, changedObjects].flatMap((work) => work(losses, choice).objects);
  const outcomes = await restoreFleet(config, objects, { apply: false, isKindNamed: true, onProgress: () => {} });
  return outcomes.filter(({ state }) => state === 'planned' || state === 'failed').map(({ task }) => task.finding);
}
