import { hash } from '../fields/hash.js';
import { equal, field, type Json } from '../fields/json.js';
import type { Thresholds } from '../policy/schema.js';
import { type Idleness, idlenessOf } from '../write/idleness.js';
import type { Write } from '../write/write.js';
import type { Loop } from './loop.js';
import { Rate } from './rate.js';
import { Recent } from './recent.js';
import { Unrest } from './unrest.js';

interface Run {
  rate: Rate;
  generation?: Json;
  /** Its own idle writes move the generation, which then tells nothing of anyone else. */
  movesGeneration?: boolean;
  last?: Pick<Idleness, 'replaces' | 'content'> & { readonly version: string; readonly isLast: boolean };
}

function isAnotherWrite({ last }: Run, version: string, isLast: boolean, idle: Idleness): boolean {
  if (!last) return true;
  // At one stored version, the other look is at the same write. The same look is at a new try of one that was stopped.
  if (last.version === version) return idle.content !== undefined && last.isLast === isLast;
  // The API server retries only when someone else has changed the object.
  return last.replaces !== idle.replaces || (idle.content !== undefined && last.content === idle.content);
}

/** A new spec is work to answer, so the count starts again. The generation shows one that another replica saw, too. */
function followGeneration(run: Run, { stored, incoming, changes }: Write): void {
  const generation = field(stored.metadata, 'generation');
  if (!equal(generation, run.generation) && !run.movesGeneration && !run.rate.reported) run.rate = new Rate();
  run.generation = generation;
  run.movesGeneration ||=
    changes.some(({ path: [top] }) => top !== 'status' && top !== 'metadata') ||
    Number(field(incoming.metadata, 'generation')) > Number(generation);
}

/** Each writer's idle writes to each object. */
export class Loops {
  private readonly runs = new Recent<Run>(5_000);
  private readonly unrest = new Unrest();

  add(write: Write, now: number, isLast: boolean, limits: Thresholds['write-loop']): Loop | undefined {
    const { writes, seconds } = limits;
    const idle = idlenessOf(write, now);
    if (!idle) return isLast ? this.unrest.add(write, now, limits) : undefined;
    // The API server may yet undo a change of managedFields times alone.
    if (!isLast && write.noOp?.empties.length === 0) return undefined;
    const run = this.runs.touch(hash(write.identity, write.update.user, idle.topic ?? ''), now, seconds, () => ({
      rate: new Rate(),
    }));
    followGeneration(run, write);
    const version = write.stored.resourceVersion;
    const counts = isAnotherWrite(run, version, isLast, idle);
    if (run.last?.version !== version) run.last = { replaces: idle.replaces, content: idle.content, version, isLast };
    const unreported = counts ? run.rate.sustain(now, { count: writes, seconds }) : undefined;
    return run.rate.reportedWithin(now, seconds) ? { reason: idle.reason, paths: idle.paths, unreported } : undefined;
  }
}
