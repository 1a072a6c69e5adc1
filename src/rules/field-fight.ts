import { isItem, type Path } from '../fields/path.js';
import { hash, hashValue } from '../history/hash.js';
import type { Fight } from '../history/reversals.js';
import { listed, unique } from '../text/phrases.js';
import type { Rule } from './rule.js';
import { isTime } from './times.js';

/** A fight shows in any of its paths, so one huge write need not flush the history. */
const MAX_PATHS_A_WRITE = 64;

/** Most of what status writes change. A fight over a condition shows in its status or reason too. */
function isCommentary(path: Path): boolean {
  const name = path.at(-1);
  return (
    path[0] === 'status' && (name === 'observedGeneration' || (name === 'message' && path.at(-3) === 'conditions'))
  );
}

function placeOf(object: string, path: Path): number {
  return hash(object, ...path.map((step) => (isItem(step) ? step.values.join() : step)));
}

/** Two users who each think that a field is theirs. One user that flips its own field is let through. */
export const fieldFight: Rule = {
  id: 'field-fight',
  timing: 'current',
  inspect(scene) {
    const { write, history, now, policy } = scene;
    const { user, dryRun, subresource } = write.update;
    // A write that the mutating hook sees may yet be refused, and undoes nothing then.
    if (dryRun || write.vantage === 'mutate') return [];
    const { reversals: count, seconds } = policy.data.thresholds['field-fight'];
    const absent = subresource === 'scale' ? 0 : undefined; // a Scale leaves `replicas` out at zero
    const fights: (Fight & { path: Path })[] = [];
    for (const { path, before = absent, after = absent } of write.changes.slice(0, MAX_PATHS_A_WRITE)) {
      if (isCommentary(path) || (isTime(before) && isTime(after))) continue;
      const move = { user, from: hashValue(before), to: hashValue(after), at: now };
      const fight = history.reversals.count(placeOf(write.identity, path), move, { count, seconds });
      if (fight) fights.push({ ...fight, path });
    }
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
        message: `${scene.who} and ${listed(rivals)} keep undoing each other on ${scene.named(paths)}: ${first.count} reversals in ${first.seconds} s.`,
        hint: "Give the field one owner: take it out of the other writer's manifest, or have that writer ignore it.",
      },
    ];
  },
};
