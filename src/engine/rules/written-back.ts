import type { WrittenBack } from '../history/lost-lately.js';
import { RESTORE_MANAGER } from '../policy/built-in.js';
import { groupBy, unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';
import type { Rule } from './rule.js';

const VERBS = { 'same-value': 'writes back', 'set-again': 'sets', restored: 'restores' };

/** A place that lost its value is set again. From then on, `restore` takes the loss to be over. */
export const writtenBack: Rule = {
  id: 'written-back',
  timing: 'current',
  inspect(context) {
    const { writtenBack: values = [] } = context.earlier;
    const { user, fieldManager } = context.write.update;
    const reasonOf = ({ isSameValue, loser }: WrittenBack): keyof typeof VERBS => {
      if (fieldManager === RESTORE_MANAGER) return 'restored';
      return isSameValue && loser !== user ? 'same-value' : 'set-again';
    };
    return [...groupBy(values, reasonOf)].map(([reason, alike]) => {
      const paths = alike.map(({ path }) => path);
      const losers = unique(alike.map(({ loser }) => loser));
      return {
        severity: 'info',
        reason,
        isRoutine: reason !== 'same-value',
        paths,
        owners: losers,
        message: `${context.who} ${VERBS[reason]} ${context.named(paths)}, which ${listed(losers)} had removed.`,
        hint: 'If the removal is a mistake, fix its controller, and protect the path until then.',
      };
    });
  },
};
