import type { Change } from '../fields/diff.js';
import { unique } from '../text/phrases.js';
import type { Rule } from './rule.js';
import { isTime } from './times.js';

function movesBackwards({ path, before, after }: Change): boolean {
  if (path[0] !== 'status') return false;
  const name = path.at(-1);
  if (name === 'observedGeneration') return typeof before === 'number' && typeof after === 'number' && after < before;
  return name === 'lastTransitionTime' && isTime(before) && isTime(after) && Date.parse(after) < Date.parse(before);
}

/** Status that goes back in time was computed from an old copy and sent with no resourceVersion to stop it. */
export const statusRollback: Rule = {
  id: 'status-rollback',
  timing: 'current',
  inspect(scene) {
    const { changes, stored } = scene.write;
    const paths = changes.filter(movesBackwards).map(({ path }) => path);
    if (paths.length === 0) return [];
    return [
      {
        severity: 'warning',
        reason: 'moves-backwards',
        paths,
        owners: unique(paths.flatMap((path) => stored.ownership.at(path).entries.map((entry) => entry.manager))),
        message: `${scene.who} moves ${scene.named(paths)} backwards.`,
        hint: 'Build status from a fresh read, and send its resourceVersion so that an old copy gets a 409.',
      },
    ];
  },
};
