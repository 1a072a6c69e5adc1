import type { Vantage } from '../write/update.js';
import type { Write } from '../write/write.js';
import { hash } from './hash.js';
import { Rate, type Span } from './rate.js';
import { Recent } from './recent.js';

/** A write that changes nothing of substance. */
export interface IdleWrite {
  /** A hash of the stored values that it replaces. If these are the same next time, it was not stored. */
  readonly replaces: number;
  /** For a write that leaves no trace, a hash of the object's content. */
  readonly content?: number;
}

interface Run {
  readonly rate: Rate;
  last?: IdleWrite & { readonly version: string; readonly vantage: Vantage };
}

function isAnotherWrite({ last }: Run, write: Write, idle: IdleWrite): boolean {
  if (!last) return true;
  // At one stored version, the other hook sees the same write. The same hook sees a new try of one that was stopped.
  if (last.version === write.stored.resourceVersion)
    return idle.content !== undefined && last.vantage === write.vantage;
  // The API server retries only when someone else has changed the object.
  return last.replaces !== idle.replaces || (idle.content !== undefined && last.content === idle.content);
}

/** Each writer's idle writes to each object. */
export class Loops {
  private readonly runs = new Recent<Run>(5_000);

  count(write: Write, idle: IdleWrite, now: number, limit: Span): Span | undefined {
    const run = this.runs.touch(keyOf(write), now, limit.seconds, () => ({ rate: new Rate() }));
    const counts = isAnotherWrite(run, write, idle);
    const version = write.stored.resourceVersion;
    if (run.last?.version !== version) run.last = { ...idle, version, vantage: write.vantage };
    return counts ? run.rate.sustain(now, limit) : undefined;
  }

  /** A report of this writer's loop on this object still stands. */
  isReported(write: Write, now: number, seconds: number): boolean {
    return this.runs.get(keyOf(write), now)?.rate.reportedWithin(now, seconds) ?? false;
  }
}

function keyOf(write: Write): number {
  return hash(write.identity, write.update.user);
}
