import { hash } from 'node:crypto';
import type { Finding } from './finding.js';

export const DIGEST_MS = 10 * 60_000;
const MAX_SERIES = 1000;
/** A loss's line may be the only copy of its values, so more of those are listed. */
const LISTED = { conflicts: 1, losses: 20 };

interface Series {
  readonly since: number;
  listed: number;
  count: number;
  latest?: Finding;
}

/** Lists each user's first routine findings of a rule, and sums up the rest in one finding every ten minutes. */
export class Digest {
  private readonly series = new Map<string, Series>();

  /** Returns whether the finding was taken into a sum. If not, it is to be listed. */
  absorbs(finding: Finding): boolean {
    const key = `${finding.rule} ${finding.user}`;
    const series = this.series.get(key) ?? { since: Date.parse(finding.time), listed: 0, count: 0 };
    if (this.series.size < MAX_SERIES) this.series.set(key, series);
    if (series.listed++ < LISTED[finding.rule === 'stale-write' ? 'conflicts' : 'losses']) return false;
    Object.assign(series, { count: series.count + 1, latest: finding });
    return true;
  }

  /** The sums that are due. At the end of time, that is all. */
  due(now = Number.POSITIVE_INFINITY): Finding[] {
    const sums: Finding[] = [];
    for (const [key, { since, listed, count, latest }] of this.series) {
      if (now - since < DIGEST_MS) continue;
      if (!latest || now === Number.POSITIVE_INFINITY) this.series.delete(key);
      else this.series.set(key, { since: now, listed, count: 0 });
      if (latest) sums.push(count === 1 ? latest : sumOf(latest, count, since));
    }
    return sums;
  }
}

function sumOf(latest: Finding, count: number, since: number): Finding {
  const seconds = Math.max(1, Math.round((Date.parse(latest.time) - since) / 1000));
  const sum =
    latest.rule === 'stale-write'
      ? `${count} more conflicts in ${seconds} s, none of them stuck.`
      : `${count} more like this in ${seconds} s, which only the store and --audit-log keep.`;
  const id = hash('sha256', `sum ${latest.id}`).slice(0, 16);
  return { ...latest, id, reason: 'summed-up', count, seconds, message: `${sum} The latest: ${latest.message}` };
}
