import { Rate, type Span } from './rate.js';
import { keepLast, Recent } from './recent.js';

/** One user's change of one path, as hashes of the two values. */
export interface Move {
  readonly user: string;
  readonly from: number;
  readonly to: number;
  readonly at: number;
}

export interface Fight extends Span {
  readonly rival: string;
}

const MOVES_KEPT = 6;

/** The user who took away the value that this move puts back, and set the one that it replaces. */
function undoneBy(move: Move, earlier: readonly Move[]): string | undefined {
  const setByThem = (user: string): boolean => earlier.some((other) => other.user === user && other.to === move.from);
  return earlier.findLast((other) => other.user !== move.user && other.from === move.to && setByThem(other.user))?.user;
}

/** The latest moves on each path of each object. Each is a pair of values, so they need not be successive. */
export class Reversals {
  private readonly paths = new Recent<{ moves: Move[]; rate?: Rate }>(20_000);

  count(place: number, move: Move, limit: Span): Fight | undefined {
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
    const span = path.rate.sustain(move.at, limit);
    return span && { ...span, rival };
  }
}
