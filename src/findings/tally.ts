import type { Finding } from './finding.js';

/** How often one finding id was seen. */
interface Seen {
  readonly id: string;
  /** When last, in milliseconds since 1970. */
  readonly at: number;
  readonly landed: boolean;
  /** Denied at the mutating hook; passed on by it; seen at the validating hook. */
  readonly hooks: readonly [number, number, number];
}

/** A count of writes that replicas can add to, though two of them may each see one write at a different hook. */
export interface Tally {
  /** Of the ids that have left `recent`. */
  readonly writes: number;
  readonly landed: number;
  readonly recent: readonly Seen[];
}

const RECENT_IDS = 32;

export function tallyOf({ id, time, action, stage }: Finding): Tally {
  const atMutate: Seen['hooks'] = action === 'denied' ? [1, 0, 0] : [0, 1, 0];
  const hooks: Seen['hooks'] = stage === 'mutate' ? atMutate : [0, 0, 1];
  return { writes: 0, landed: 0, recent: [{ id, at: Date.parse(time), landed: action === 'logged', hooks }] };
}

/** An id names one stored version, so at most one of its writes can have landed. */
export function totalsOf({ writes, landed, recent }: Tally): Pick<Tally, 'writes' | 'landed'> {
  return {
    writes: recent.reduce((sum, { hooks: [denied, passed, seen] }) => sum + denied + Math.max(passed, seen), writes),
    landed: landed + recent.filter((seen) => seen.landed).length,
  };
}

function addSeen(a: Seen, b: Seen): Seen {
  const sum = (hook: 0 | 1 | 2): number => a.hooks[hook] + b.hooks[hook];
  return { ...(a.at > b.at ? a : b), hooks: [sum(0), sum(1), sum(2)] };
}

export function addTallies(a: Tally, b: Tally): Tally {
  const byId = new Map(a.recent.map((seen) => [seen.id, seen]));
  for (const seen of b.recent) {
    const known = byId.get(seen.id);
    byId.set(seen.id, known ? addSeen(known, seen) : seen);
  }
  const all = [...byId.values()].sort((one, other) => one.at - other.at);
  const older = { writes: a.writes + b.writes, landed: a.landed + b.landed, recent: all.slice(0, -RECENT_IDS) };
  return { ...totalsOf(older), recent: all.slice(-RECENT_IDS) };
}
