import { unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';
import type { Rule } from './rule.js';

/** Two users who each think that a field is theirs. One that flips its own field, or serves requests, is let through. */
export const fieldFight: Rule = {
  id: 'field-fight',
  timing: 'current',
  inspect(context) {
    const { fights } = context.earlier;
    const [first] = fights;
    if (!first) return [];
    const paths = fights.map(({ path }) => path);
    const rivals = unique(fights.map(({ rival }) => rival));
    return [
      {
        severity: 'warning',
        reason: 'reversals',
        paths,
        owners: rivals,
        span: first,
        message: `${context.who} and ${listed(rivals)} keep undoing each other on ${context.named(paths)}: ${first.count} reversals in ${first.seconds} s.`,
        hint: "Give the field one owner: take it out of the other writer's manifest, or have that writer ignore it.",
      },
    ];
  },
};
