import { RESTORE_MANAGER } from '../policy/built-in.js';
import { unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';
import type { Rule } from './rule.js';

/** Whoever sets a lost value again may have missed it, or may only be making its next request. */
export const writtenBack: Rule = {
  id: 'written-back',
  timing: 'current',
  inspect(context) {
    const { writtenBack: values = [] } = context.earlier;
    if (values.length === 0 || context.write.update.fieldManager === RESTORE_MANAGER) return [];
    const paths = values.map(({ path }) => path);
    const losers = unique(values.map(({ loser }) => loser));
    return [
      {
        severity: 'info',
        reason: 'same-value',
        paths,
        owners: losers,
        message: `${context.who} writes back ${context.named(paths)}, which ${listed(losers)} had removed.`,
        hint: 'If the removal is a mistake, fix its controller, and protect the path until then.',
      },
    ];
  },
};
