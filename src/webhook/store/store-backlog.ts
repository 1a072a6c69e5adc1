import { LRUCache } from 'lru-cache';
import { stringifyExact } from '../../engine/fields/json-text.js';
import { mergeRecords, RANKS, rankOf, type StoreRecord } from '../../io/store/store-record.js';

export interface Waiting {
  readonly name: string;
  readonly record: StoreRecord;
  /** How many findings were folded into it. */
  readonly findings: number;
  /** The last try to write it failed. */
  readonly hasFailed?: boolean;
}

const MAX_RECORDS = 5000;
const MAX_CHARACTERS = 48 * 2 ** 20;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** The records that wait for the store: one for each name, the highest rank first, and bounded. */
export class StoreBacklog {
  private readonly byRank = Array.from({ length: RANKS }, () => new Map<string, Waiting & { size: number }>());
  private readonly taken = new LRUCache<string, { at: number; pause: number }>({ max: MAX_RECORDS });
  private characters = 0;

  get size(): number {
    return this.byRank.reduce((sum, queue) => sum + queue.size, 0);
  }

  /** Returns how many findings had to go to stay within the bounds. */
  add(added: Waiting): number {
    const { name } = added;
    const known = this.byRank.find((queue) => queue.has(name))?.get(name);
    const record = known ? mergeRecords(known.record, added.record) : added.record;
    const size = stringifyExact([record.finding, record.exact, record.earlier]).length;
    // Within its rank a repeat keeps its place.
    if (known && rankOf(known.record) !== rankOf(record)) this.byRank[rankOf(known.record)]?.delete(name);
    const findings = added.findings + (known?.findings ?? 0);
    this.byRank[rankOf(record)]?.set(name, { ...added, record, findings, size });
    this.characters += size - (known?.size ?? 0);
    return this.trim();
  }

  /** The next that is due. A record that keeps repeating or failing waits ever longer, so that it cannot starve the others. */
  take(now: number, atOnce: boolean): Waiting | undefined {
    for (const queue of this.byRank.toReversed()) {
      for (const [name, waiting] of queue) {
        const { at, pause } = this.taken.peek(name) ?? { at: 0, pause: 0 };
        const { valuesFrom, finding, worst } = waiting.record;
        const hasLostValues =
          worst !== 'info' && valuesFrom.landed && (finding.restore ?? finding.masked) !== undefined;
        if (!atOnce && now - at < (hasLostValues && !waiting.hasFailed ? FIRST_PAUSE_MS : pause)) continue;
        const next = now - at > 2 * LONGEST_PAUSE_MS ? FIRST_PAUSE_MS : Math.min(2 * pause, LONGEST_PAUSE_MS);
        this.taken.set(name, { at: now, pause: next });
        queue.delete(name);
        this.characters -= waiting.size;
        return waiting;
      }
    }
    return undefined;
  }

  private trim(): number {
    let dropped = 0;
    for (const queue of this.byRank) {
      for (const [name, { size, findings }] of queue) {
        if (this.size <= MAX_RECORDS && this.characters <= MAX_CHARACTERS) return dropped;
        queue.delete(name);
        this.characters -= size;
        dropped += findings;
      }
    }
    return dropped;
  }
}
