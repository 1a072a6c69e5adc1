import { movesBackwards } from '../shape/conditions.js';
import { unique } from '../text/collections.js';
import type { Rule } from './rule.js';

/** Status that goes back in time was computed from an old copy and sent with no resourceVersion to stop it. */
export const statusRollback: Rule = {
  id: 'status-rollback',
  timing: 'current',
  inspect(context) {
    const { changes, stored } = context.write;
    const paths = changes.filter(movesBackwards).map(({ path }) => path);
    if (paths.length === 0) return [];
    return [
      {
        severity: 'warning',
        reason: 'moves-backwards',
        paths,
        owners: unique(paths.flatMap((path) => stored.ownership.at(path).entries.map((entry) => entry.manager))),
        message: `${context.who} moves ${context.named(paths)} backwards.`,
        hint: 'Build status from a fresh read, and send its resourceVersion so that an old copy gets a 409.',
      },
    ];
  },
};
