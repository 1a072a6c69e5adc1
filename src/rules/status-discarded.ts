import { isZero } from '../fields/json.js';
import type { Rule } from './rule.js';
import type { Scene } from './scene.js';

/** A manifest made with `kubectl get` has a status in it, and nobody who applies it expects that to be stored. */
function sendsManifest({ writer, policy, write, appliesClientSide }: Scene): boolean {
  const { declarative, interactive, wholesale } = policy.managers;
  if (appliesClientSide || [declarative, interactive, wholesale].some((is) => is(writer.manager))) return true;
  return writer.applies && !write.update.user.startsWith('system:');
}

/** Where a kind has a status subresource, a write to the main resource silently keeps the stored status. */
export const statusDiscarded: Rule = {
  id: 'status-discarded',
  timing: 'current',
  inspect(scene) {
    const { write } = scene;
    if (!write.early || write.update.subresource !== '') return [];
    const paths = write.differences
      .filter(({ path, after }) => path[0] === 'status' && !isZero(after))
      .map(({ path }) => path);
    if (paths.length === 0 || write.statusFate !== 'discarded' || sendsManifest(scene)) return [];
    return [
      {
        severity: 'warning',
        reason: 'main-resource-write',
        paths,
        owners: [],
        message: `${scene.who} sends ${scene.named(paths)} in a write to the main resource, so the API server throws that away.`,
        hint: 'Write status through /status, and set it after the update: the response replaces the object in memory.',
      },
    ];
  },
};
