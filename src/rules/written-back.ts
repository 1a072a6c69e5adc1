import { RESTORE_MANAGER } from '../policy/built-in.js';
import { unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';
import type { Rule } from './rule.js';

/** Whoever sets a lost value again has missed it, which settles that the loss was not meant. A restore says less. */
export const writtenBack: Rule = {
  id: 'written-back',
  timing: 'current',
  inspect(scene) {
    const { writtenBack: values = [] } = scene.recall;
    if (values.length === 0 || scene.write.update.fieldManager === RESTORE_MANAGER) return [];
    const paths = values.map(({ path }) => path);
    const losers = unique(values.map(({ loser }) => loser));
    return [
      {
        severity: 'info',
        reason: 'same-value',
        paths,
        owners: losers,
        message: `${scene.who} writes back ${scene.named(paths)}, which ${listed(losers)} had removed, so that loss was unwanted.`,
        hint: 'Fix the controller that removes it, and protect the path until then.',
      },
    ];
  },
};
