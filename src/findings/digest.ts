import { hash } from 'node:crypto';
import type { Finding } from './finding.js';

export const DIGEST_MS = 10 * 60_000;
const MAX_USERS = 1000;

interface Tally {
  readonly since: number;
  count: number;
  latest?: Finding;
}

/** Lists each user's first routine conflict, and sums up the rest in one finding every ten minutes. */
export class Digest {
  private readonly tallies = new Map<string, Tally>();

  /** Returns whether the finding was taken into a sum. If not, it is to be listed. */
  absorbs(finding: Finding): boolean {
    const tally = this.tallies.get(finding.user);
    if (tally) Object.assign(tally, { count: tally.count + 1, latest: finding });
    else if (this.tallies.size < MAX_USERS)
      this.tallies.set(finding.user, { since: Date.parse(finding.time), count: 0 });
    return tally !== undefined;
  }

  /** The sums that are due. At the end of time, that is all. */
  due(now = Number.POSITIVE_INFINITY): Finding[] {
    const sums: Finding[] = [];
    for (const [user, { since, count, latest }] of this.tallies) {
      if (now - since < DIGEST_MS) continue;
      if (!latest || now === Number.POSITIVE_INFINITY) this.tallies.delete(user);
      else this.tallies.set(user, { since: now, count: 0 });
      if (latest) sums.push(count === 1 ? latest : sumOf(latest, count, since));
    }
    return sums;
  }
}

function sumOf(latest: Finding, count: number, since: number): Finding {
  const seconds = Math.max(1, Math.round((Date.parse(latest.time) - since) / 1000));
  return {
    ...latest,
    id: hash('sha256', `sum ${latest.id}`).slice(0, 16),
    reason: 'summed-up',
    count,
    seconds,
    message: `${count} more conflicts in ${seconds} s, none of them stuck. The latest: ${latest.message}`,
  };
}
