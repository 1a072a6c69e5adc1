import type { StoredFinding } from '../input/findings-file.js';
import { parseInstant } from '../text/instant.js';

/** How many writes a finding stands for. */
export function writesOf({ writes, reason, count }: StoredFinding): number {
  return writes ?? (reason === 'summed-up' ? (count ?? 1) : 1);
}

/** When the first of a stored record's writes came, in milliseconds since 1970. */
export function firstTimeOf({ firstTime, time }: StoredFinding): number {
  const [first, last] = [parseInstant(firstTime ?? ''), Date.parse(time)];
  return Number.isNaN(first) ? last : Math.min(first, last);
}
