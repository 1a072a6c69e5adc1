import type { Finding } from './finding.js';

/** Denied at the mutating hook; passed on by it; seen at the validating hook. */
export type Hooks = readonly [number, number, number];

/** How often one finding id was seen. */
interface Seen {
  readonly id: string;
  /** When last, in milliseconds since 1970. */
  readonly at: number;
  readonly landed: boolean;
  readonly hooks: Hooks;
}

/** A count of writes that replicas can add to, though two of them may each see one write at a different hook. */
export interface Tally {
  /** Of the ids that have left `recent`. */
  readonly writes: number;
  readonly landed: number;
  readonly denied?: number;
  readonly repaired?: number;
  readonly recent: readonly Seen[];
}

const RECENT_IDS = 32;

/** The writes that a finding stands for: one, or those of a loop, a burst or a sum. */
export function hooksOf(finding: Pick<Finding, 'action' | 'count' | 'repeats'> & { readonly stage?: string }): Hooks {
  const writes = finding.repeats ?? finding.count ?? 1;
  if (finding.stage !== 'mutate') return [0, 0, writes];
  return finding.action === 'denied' ? [writes, 0, 0] : [0, writes, 0];
}

export const addHooks = (a: Hooks, b: Hooks): Hooks => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const writesIn = ([denied, passed, seen]: Hooks): number => denied + Math.max(passed, seen);

export function tallyOf(finding: Finding): Tally {
  const { id, time, action } = finding;
  const seen = { id, at: Date.parse(time), landed: action === 'logged', hooks: hooksOf(finding) };
  return { writes: 0, landed: 0, recent: [seen] };
}

/** Only the mutating hook can repair, and the validating hook then has nothing to find. */
function stoppedOf({ landed, hooks }: Seen): Record<'denied' | 'repaired', number> {
  const [denied, passed, seen] = hooks;
  if (landed) return { denied, repaired: 0 };
  return seen > 0 ? { denied: writesIn(hooks), repaired: 0 } : { denied, repaired: passed };
}

/** An id names one stored version, so at most one of its writes can have landed. */
export function totalsOf({ writes, landed, denied = 0, repaired = 0, recent }: Tally): Required<Omit<Tally, 'recent'>> {
  return {
    writes: recent.reduce((sum, { hooks }) => sum + writesIn(hooks), writes),
    landed: landed + recent.filter((seen) => seen.landed).length,
    denied: recent.reduce((sum, seen) => sum + stoppedOf(seen).denied, denied),
    repaired: recent.reduce((sum, seen) => sum + stoppedOf(seen).repaired, repaired),
  };
}

const addSeen = (a: Seen, b: Seen): Seen => ({ ...(a.at > b.at ? a : b), hooks: addHooks(a.hooks, b.hooks) });

export function addTallies(a: Tally, b: Tally): Tally {
  const byId = new Map(a.recent.map((seen) => [seen.id, seen]));
  for (const seen of b.recent) {
    const known = byId.get(seen.id);
    byId.set(seen.id, known ? addSeen(known, seen) : seen);
  }
  const all = [...byId.values()].sort((one, other) => one.at - other.at);
  const both = (key: keyof Omit<Tally, 'recent'>): number => (a[key] ?? 0) + (b[key] ?? 0);
  const older = {
    writes: both('writes'),
    landed: both('landed'),
    denied: both('denied'),
    repaired: both('repaired'),
    recent: all.slice(0, -RECENT_IDS),
  };
  return { ...totalsOf(older), recent: all.slice(-RECENT_IDS) };
}
