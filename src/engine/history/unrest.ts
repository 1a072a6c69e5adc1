import { hash } from '../fields/hash.js';
import type { Thresholds } from '../policy/schema.js';
import type { Write } from '../write/write.js';
import type { Loop } from './loop.js';
import { Recent } from './recent.js';

/** A healthy controller is that busy for a minute or so, while an object comes up. */
const WINDOWS = 3;
/** No healthy burst reaches this many times the threshold in one window. */
const FLOOD = 10;

interface Run {
  /** When the first write that no report covers came, and how many there have been since. */
  since: number;
  count: number;
  windowStart: number;
  inWindow: number;
  /** How many windows in a row, before this one, were busy. */
  busyWindows: number;
}

/** Writers that never come to rest on an object. A status may rightly change all the time, so that does not count. */
export class Unrest {
  private readonly runs = new Recent<Run>(5_000);

  add(
    { identity, update, changes }: Write,
    now: number,
    { restless, seconds }: Thresholds['write-loop'],
  ): Loop | undefined {
    if (changes.some(({ path }) => path[0] === 'status')) return undefined;
    const start = (): Run => ({ since: now, count: 0, windowStart: now, inWindow: 0, busyWindows: 0 });
    const run = this.runs.touch(hash(identity, update.user), now, seconds, start);
    if (now - run.windowStart >= seconds * 1000) {
      const goesOn = { windowStart: now, inWindow: 0, busyWindows: run.busyWindows + 1 };
      Object.assign(run, run.inWindow >= restless ? goesOn : start());
    }
    run.count++;
    if (++run.inWindow !== (run.busyWindows >= WINDOWS - 1 ? restless : FLOOD * restless)) return undefined;
    const unreported = { count: run.count, seconds: Math.ceil((now - run.since) / 1000) };
    Object.assign(run, { since: now, count: 0 });
    return {
      reason: changes.length > 0 ? 'restless' : 'unchanged',
      paths: changes.map(({ path }) => path),
      unreported,
    };
  }
}
