import { LRUCache } from 'lru-cache';
import type { Finding } from './finding.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const MAX_WAITING = 2000;

/** Sums up the later writes of findings that are listed already, in one more line each, and ever more seldom. */
export class Repeats {
  private readonly waiting = new Map<string, { finding: Finding; repeats: number; dueAt: number }>();
  private readonly pauses = new LRUCache<string, number>({ max: MAX_WAITING });

  /** Returns the lines for which there is no room to wait. */
  add(finding: Finding): Finding[] {
    const key = `${finding.id} ${finding.stage} ${finding.action}`;
    const dueAt = Date.parse(finding.time) + (this.pauses.get(key) ?? FIRST_PAUSE_MS);
    const known = this.waiting.get(key) ?? { repeats: 0, dueAt };
    this.waiting.set(key, { ...known, finding, repeats: known.repeats + (finding.count ?? 1) });
    return this.waiting.size > MAX_WAITING ? this.due() : [];
  }

  /** At the end of time, all are due. */
  due(now = Number.POSITIVE_INFINITY): Finding[] {
    return [...this.waiting].flatMap(([key, { finding, repeats, dueAt }]) => {
      if (dueAt > now) return [];
      this.waiting.delete(key);
      this.pauses.set(key, Math.min(4 * (this.pauses.get(key) ?? FIRST_PAUSE_MS), LONGEST_PAUSE_MS));
      return { ...finding, repeats };
    });
  }
}
