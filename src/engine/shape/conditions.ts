import type { Change } from '../fields/diff.js';
import { isTime } from '../fields/json.js';
import { isItem, type Path } from '../fields/path.js';

// The API conventions for status, which hold for every kind whether or not its schema spells them out.

export function isConditionList(path: Path): boolean {
  return path[0] === 'status' && path.at(-1) === 'conditions';
}

export function isCondition(path: Path): boolean {
  return path[0] === 'status' && path.at(-2) === 'conditions' && isItem(path.at(-1));
}

export function isInsideCondition(path: Path): boolean {
  return (
    path[0] === 'status' &&
    path.some((step, at) => isItem(step) && path[at - 1] === 'conditions' && at < path.length - 1)
  );
}

/** What most status writes change, and what says nothing by itself. */
export function isCommentary(path: Path): boolean {
  const name = path.at(-1);
  return (
    path[0] === 'status' && (name === 'observedGeneration' || (name === 'message' && path.at(-3) === 'conditions'))
  );
}

/** These two only ever grow, so a lower one was copied from an older status. */
export function movesBackwards({ path, before, after }: Change): boolean {
  if (path[0] !== 'status') return false;
  const name = path.at(-1);
  if (name === 'observedGeneration') return typeof before === 'number' && typeof after === 'number' && after < before;
  return name === 'lastTransitionTime' && isTime(before) && isTime(after) && Date.parse(after) < Date.parse(before);
}
