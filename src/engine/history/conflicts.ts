import { hash } from '../fields/hash.js';
import type { Thresholds } from '../policy/schema.js';
import type { Write } from '../write/write.js';
import { Rate, type Span } from './rate.js';
import { Recent } from './recent.js';
import type { Writers } from './writers.js';

interface Burst extends Span {
  readonly scope: 'object' | 'kind';
  readonly subresources: readonly string[];
}

/** What is known of a write that will get a 409. */
export interface Conflict {
  /** How often in a row the writer has now sent this same copy. */
  readonly timesSent: number;
  /** That is often enough to say that it does not read again. */
  readonly isStuck: boolean;
  /** The users seen to write since that copy was read. */
  readonly usersSince: readonly string[];
  /** All users seen to write the object lately. */
  readonly users: readonly string[];
  /** The burst that it starts. */
  readonly burst?: Burst;
}

interface Series {
  readonly rate: Rate;
  readonly subresources: Set<string>;
}

const newSeries = (): Series => ({ rate: new Rate(), subresources: new Set() });
const FIVE_MINUTES = 300;
const MAX_SUBRESOURCES = 8;
/** The API server may show one attempt twice, and one reconcile may send two patches from one copy. */
const STUCK_AT = 3;
/** A writer that reads again before each try is getting on, so it takes this many times the conflicts to be a burst. */
const PATIENCE = 4;

/** Each writer's stale writes, by object and by kind. */
export class Conflicts {
  private readonly copies = new Recent<{ version: string; sent: number }>(5_000);
  private readonly byObject = new Recent<Series>(5_000);
  private readonly byKind = new Recent<Series>(2_000);

  private readonly writers: Writers;

  constructor(writers: Writers) {
    this.writers = writers;
  }

  add(write: Write, now: number, limits: Thresholds['conflict-burst']): Conflict {
    const copy = write.incoming.resourceVersion;
    const isReal = !write.update.dryRun;
    const timesSent = isReal && copy ? this.timesSent(write, now) : 1;
    const isStuck = timesSent >= STUCK_AT;
    return {
      timesSent,
      isStuck,
      usersSince: copy ? this.writers.since(write, copy, now) : [],
      users: this.writers.since(write, '', now),
      burst: isReal ? this.count(write, now, limits, isStuck || !copy) : undefined,
    };
  }

  private timesSent(write: Write, now: number): number {
    const version = write.incoming.resourceVersion;
    const last = this.copies.touch(
      hash(write.identity, write.update.user, write.writer.manager),
      now,
      FIVE_MINUTES,
      () => ({
        version,
        sent: 0,
      }),
    );
    last.sent = last.version === version ? last.sent + 1 : 1;
    last.version = version;
    return last.sent;
  }

  /** Counts one stale write, and returns the burst that it starts, if any. */
  private count(
    write: Write,
    now: number,
    limits: Thresholds['conflict-burst'],
    mayBeStuck: boolean,
  ): Burst | undefined {
    const { user, resource, subresource } = write.update;
    const { seconds } = limits;
    const object = this.byObject.touch(hash(write.identity, user), now, seconds, newSeries);
    const kind = this.byKind.touch(hash(resource, user), now, seconds, newSeries);
    for (const { subresources } of [object, kind])
      if (subresources.size < MAX_SUBRESOURCES) subresources.add(subresource);

    const bursts = ({ rate }: Series, count: number): boolean =>
      rate.add(now, { count, seconds }, PATIENCE * count) >= (mayBeStuck ? count : PATIENCE * count);
    const objectBursts = bursts(object, limits.perObject);
    // One burst makes one finding: what was reported for an object does not count again for its kind, nor the reverse.
    if (object.rate.reported) return undefined;
    const kindBursts = bursts(kind, limits.perKind);
    if (kind.rate.reported || !(objectBursts || kindBursts)) return undefined;
    const { rate, subresources } = objectBursts ? object : kind;
    return { ...rate.report(now), scope: objectBursts ? 'object' : 'kind', subresources: [...subresources].sort() };
  }
}
