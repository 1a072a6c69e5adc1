import { hash } from '../fields/hash.js';
import type { Thresholds } from '../policy/schema.js';
import { type Idleness, idlenessOf } from '../write/idleness.js';
import type { Write } from '../write/write.js';
import type { Loop } from './loop.js';
import { Rate } from './rate.js';
import { Recent } from './recent.js';
import { Unrest } from './unrest.js';

interface Run {
  readonly rate: Rate;
  last?: Pick<Idleness, 'replaces' | 'content'> & { readonly version: string; readonly isLast: boolean };
}

function isAnotherWrite({ last }: Run, version: string, isLast: boolean, idle: Idleness): boolean {
  if (!last) return true;
  // At one stored version, the other look is at the same write. The same look is at a new try of one that was stopped.
  if (last.version === version) return idle.content !== undefined && last.isLast === isLast;
  // The API server retries only when someone else has changed the object.
  return last.replaces !== idle.replaces || (idle.content !== undefined && last.content === idle.content);
}

/** Each writer's idle writes to each object. */
export class Loops {
  private readonly runs = new Recent<Run>(5_000);
  private readonly unrest = new Unrest();

  add(write: Write, now: number, isLast: boolean, limits: Thresholds['write-loop']): Loop | undefined {
    const [{ writes, seconds }, idle] = [limits, idlenessOf(write, now)];
    if (!idle) return isLast ? this.unrest.add(write, now, limits) : undefined;
    // The API server may yet undo a change of managedFields times alone.
    if (!isLast && write.noOp?.empties.length === 0) return undefined;
    const run = this.runs.touch(hash(write.identity, write.update.user, idle.topic ?? ''), now, seconds, () => ({
      rate: new Rate(),
    }));
    const version = write.stored.resourceVersion;
    const counts = isAnotherWrite(run, version, isLast, idle);
    if (run.last?.version !== version) run.last = { replaces: idle.replaces, content: idle.content, version, isLast };
    const unreported = counts ? run.rate.sustain(now, { count: writes, seconds }) : undefined;
    return run.rate.reportedWithin(now, seconds) ? { reason: idle.reason, paths: idle.paths, unreported } : undefined;
  }
}
