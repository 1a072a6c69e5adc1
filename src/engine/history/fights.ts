import type { Change } from '../fields/diff.js';
import { hash, hashValue } from '../fields/hash.js';
import { isTime } from '../fields/json.js';
import { isItem, type Path } from '../fields/path.js';
import type { Thresholds } from '../policy/schema.js';
import { isCommentary } from '../shape/conditions.js';
import type { Write } from '../write/write.js';
import { Rate, type Span } from './rate.js';
import { keepLast, Recent } from './recent.js';

/** One user's change of one path, as hashes of the two values. */
interface Move {
  readonly user: string;
  readonly from: number;
  readonly to: number;
  readonly at: number;
}

export interface Fight extends Span {
  readonly path: Path;
  readonly rival: string;
}

const ABSENT = hashValue(undefined);
const MOVES_KEPT = 6;
/** A fight shows in any of its paths, so one huge write need not flush the history. */
const MAX_PATHS_A_WRITE = 64;

/** The user who took away the value that this move puts back, and set the one that it replaces. */
function undoneBy(move: Move, earlier: readonly Move[]): string | undefined {
  const setByThem = (user: string): boolean => earlier.some((other) => other.user === user && other.to === move.from);
  return earlier.findLast((other) => other.user !== move.user && other.from === move.to && setByThem(other.user))?.user;
}

/** The latest moves on each path of each object. Each is a pair of values, so they need not be successive. */
export class Fights {
  private readonly paths = new Recent<{ moves: Move[]; rate?: Rate }>(20_000);

  /** Returns the fights that are due for a report. */
  add(
    write: Write,
    changes: readonly Change[],
    now: number,
    { reversals, seconds }: Thresholds['field-fight'],
  ): Fight[] {
    const { user, subresource } = write.update;
    const absent = subresource === 'scale' ? 0 : undefined; // a Scale leaves `replicas` out at zero
    const fights: Fight[] = [];
    for (const { path, before = absent, after = absent } of changes.slice(0, MAX_PATHS_A_WRITE)) {
      if (isCommentary(path) || (isTime(before) && isTime(after))) continue;
      const place = hash(write.identity, ...path.map((step) => (isItem(step) ? step.values.join() : step)));
      const fight = this.count(
        place,
        { user, from: hashValue(before), to: hashValue(after), at: now },
        { count: reversals, seconds },
      );
      if (fight) fights.push({ ...fight, path });
    }
    return fights;
  }

  private count(place: number, move: Move, limit: Span): Omit<Fight, 'path'> | undefined {
    const path = this.paths.touch(place, move.at, limit.seconds, () => ({ moves: [] }));
    const { moves } = path;
    while ((moves[0]?.at ?? move.at) < move.at - limit.seconds * 1000) moves.shift();
    const last = moves.at(-1);
    // The same move twice is the API server's retry of a write that was not stored.
    if (last?.user === move.user && last.from === move.from && last.to === move.to) return undefined;
    const rival = undoneBy(move, moves);
    keepLast(moves, move, MOVES_KEPT);
    if (rival === undefined) return undefined;
    path.rate ??= new Rate();
    // Where one removes a value and the other puts it back, the fight is the first one's doing.
    if (move.from === ABSENT) {
      path.rate.add(move.at, limit);
      return undefined;
    }
    const span = path.rate.sustain(move.at, limit);
    return span && { ...span, rival };
  }
}
