import { LRUCache } from 'lru-cache';
import { hash } from '../fields/hash.js';
import type { StoredFinding } from '../findings/finding.js';
import { objectLabel } from '../findings/finding.js';
import { addHooks, type Hooks, hooksOf, writesIn } from '../findings/tally.js';
import { parseInstant } from '../text/instant.js';

/** What became of writes. */
export interface Outcomes {
  denied: number;
  repaired: number;
  /** Let through, where enforce mode would deny them. */
  wouldAlsoDeny: number;
}

/** One write may have several findings. In each of these sums it counts once. */
export interface Amounts extends Outcomes {
  findings: number;
  /** Of each finding by itself. */
  ownWrites: number;
  /** Under one rule and severity. `wouldDeny` holds those that were denied or repaired too. */
  writes: number;
  wouldDeny: number;
  /** Under one rule, as the outcomes are. */
  caseWrites: number;
  /** Under any rule. */
  allWouldDeny: number;
  allWouldAlsoDeny: number;
  allDenied: number;
  allRepaired: number;
}

export const noAmounts = (): Amounts => ({
  ...{ findings: 0, ownWrites: 0, writes: 0, caseWrites: 0, wouldDeny: 0, wouldAlsoDeny: 0, denied: 0, repaired: 0 },
  ...{ allWouldDeny: 0, allWouldAlsoDeny: 0, allDenied: 0, allRepaired: 0 },
});

const AMOUNTS = Object.keys(noAmounts()) as (keyof Amounts)[];

export function addAmounts(sum: Amounts, added: Amounts): Amounts {
  for (const key of AMOUNTS) if (added[key] !== 0) sum[key] += added[key];
  return sum;
}

/** When the first of a finding's writes came, in milliseconds since 1970. */
export function firstTimeOf({ firstTime, time }: StoredFinding, last = Date.parse(time)): number {
  return Math.min((firstTime && parseInstant(firstTime)) || last, last);
}

/** What has been read under one finding id. */
interface Known extends Outcomes {
  readonly firstLine: number;
  hooks: Hooks;
  writes: number;
  wouldDeny: number;
}

/** What one finding counts of a write. */
interface Share extends Omit<Known, 'firstLine' | 'hooks'>, Pick<StoredFinding, 'rule' | 'severity'> {}
type Count = Exclude<keyof Share, 'rule' | 'severity'>;

/** As many as a store can hold. In a log, the findings of one write stand together. */
const WRITES_REMEMBERED = 100_000;
/** No write has more findings. */
const SHARES_A_WRITE = 32;

/** The same for all findings about one write. */
function writeOf({ object, subresource, user, cluster = '', time, repeats }: StoredFinding): number {
  return hash(
    object.uid || objectLabel(object),
    object.resourceVersion,
    subresource,
    user,
    cluster,
    time,
    `${repeats}`,
  );
}

/** How much more this finding counts than any of the write's others did. A correction below zero always counts. */
function beyond(others: readonly Share[], own: Share, count: Count): number {
  if (own[count] <= 0 || others.length === 0) return own[count];
  return Math.max(own[count] - Math.max(0, ...others.map((other) => other[count])), 0);
}

/** A record of the store knows its outcomes. In a log, the writes of one id share theirs, and a denial has the last word. */
function outcomesOf(record: StoredFinding, known: Known): Outcomes {
  const { action, landed = 0 } = record;
  const { denied = action === 'denied' ? known.writes - landed : known.denied } = record;
  const { repaired = Math.min(action === 'repaired' ? known.writes : known.repaired, known.writes - landed - denied) } =
    record;
  return { denied, repaired, wouldAlsoDeny: Math.max(known.wouldDeny - denied - repaired, 0) };
}

/** Counts writes as the store does, however many hooks, replicas and overlapping logs tell of each. */
export class Counting {
  /** Lines whose id had been read before. */
  duplicates = 0;
  private readonly known = new Map<number, Known>();
  private readonly laterLines = new Set<number>();
  // With `max`, it would take all its room at once, and there may be one of these for each namespace.
  private readonly shares = new LRUCache<number, readonly Share[]>({
    maxSize: WRITES_REMEMBERED,
    sizeCalculation: () => 1,
  });

  has({ id }: StoredFinding): boolean {
    return this.known.has(hash(id));
  }

  writesOf(id: string): number {
    return this.known.get(hash(id))?.writes ?? 0;
  }

  /** It is known from now on, and leaves its write to be counted by that write's other findings. */
  passOver(finding: StoredFinding): void {
    this.read(finding);
  }

  /** What this line adds to all that came before it. */
  add(finding: StoredFinding): Amounts {
    const { known, isNew, moreWrites } = this.read(finding);
    const moreDenied = finding.wouldDeny ? known.writes - known.wouldDeny : 0;
    known.wouldDeny += moreDenied;
    const outcomes = outcomesOf(finding, known);
    const own: Share = {
      rule: finding.rule,
      severity: finding.severity,
      writes: moreWrites,
      wouldDeny: moreDenied,
      denied: outcomes.denied - known.denied,
      repaired: outcomes.repaired - known.repaired,
      wouldAlsoDeny: outcomes.wouldAlsoDeny - known.wouldAlsoDeny,
    };
    Object.assign(known, outcomes);
    const write = writeOf(finding);
    const all = this.shares.get(write) ?? [];
    if (all.length < SHARES_A_WRITE) this.shares.set(write, [...all, own]);
    const ofRule = all.filter(({ rule }) => rule === own.rule);
    const ofSeverity = ofRule.filter(({ severity }) => severity === own.severity);
    return {
      findings: Number(isNew),
      ownWrites: moreWrites,
      writes: beyond(ofSeverity, own, 'writes'),
      wouldDeny: moreDenied,
      caseWrites: beyond(ofRule, own, 'writes'),
      denied: beyond(ofRule, own, 'denied'),
      repaired: beyond(ofRule, own, 'repaired'),
      wouldAlsoDeny: beyond(ofRule, own, 'wouldAlsoDeny'),
      allWouldDeny: beyond(all, own, 'wouldDeny'),
      allWouldAlsoDeny: beyond(all, own, 'wouldAlsoDeny'),
      allDenied: beyond(all, own, 'denied'),
      allRepaired: beyond(all, own, 'repaired'),
    };
  }

  private read(finding: StoredFinding): { known: Known; isNew: boolean; moreWrites: number } {
    const { id, time, stage = '', action, repeats, writes } = finding;
    const key = hash(id);
    const line = hash(id, time, stage, action, `${repeats}`);
    const earlier = this.known.get(key);
    const known = earlier ?? {
      firstLine: line,
      hooks: [0, 0, 0],
      writes: 0,
      wouldDeny: 0,
      wouldAlsoDeny: 0,
      denied: 0,
      repaired: 0,
    };
    const isCopy = earlier && (earlier.firstLine === line || this.laterLines.has(line));
    if (earlier) this.laterLines.add(line);
    else this.known.set(key, known);
    if (earlier && (isCopy || !repeats)) this.duplicates++;
    // A record of the store has the sum already.
    if (!isCopy && writes === undefined) known.hooks = addHooks(known.hooks, hooksOf(finding));

    const before = known.writes;
    known.writes = Math.max(before, writes ?? 0, writesIn(known.hooks));
    return { known, isNew: !earlier, moreWrites: known.writes - before };
  }
}
