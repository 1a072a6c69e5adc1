import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Finding } from '../../engine/findings/finding.js';
import { explainApiError, statusOf } from '../../io/kube/api-error.js';
import type { EventsApi } from './events-api.js';
import type { EventDrop } from './metrics.js';
import type { Sink } from './recorder.js';

/** Repeats of one finding, which share one Event. */
interface Series {
  readonly name: string;
  readonly finding: Finding;
  count: number;
  /** How many of `count` were sent or given up on. */
  settled: number;
  created: boolean;
  lastSeen: string;
  notBefore: number;
  pause: number;
}

export interface EventObserver {
  sent(): void;
  dropped(reason: EventDrop, count: number, error?: unknown): void;
}

const MAX_QUEUED = 1000;
const BETWEEN_SENDS_MS = 50;
const NOTHING_DUE_MS = 500;
const AFTER_FAILURE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
// As in client-go: a series ends after 6 quiet minutes, and an object gets 25 Events, then one in 5 minutes.
const SERIES_MS = 6 * 60_000;
const OBJECT_BURST = 25;
const OBJECT_REFILL_MS = 5 * 60_000;

function dropReason(error: unknown): EventDrop {
  const status = statusOf(error);
  if (status === 429) return 'throttled';
  return status !== undefined && status < 500 ? 'refused' : 'unreachable';
}

/** A namespace that is being deleted takes no new Events, and would lose them anyway. */
function isNamespaceGoing(error: unknown): boolean {
  return /^HTTP (403 .* because it is being terminated|404 namespaces ".*" not found)$/.test(explainApiError(error));
}

/** Sends findings as Events in the background, one at a time. It drops and counts what it cannot send. */
export class EventQueue implements Sink {
  private readonly api: EventsApi;
  private readonly observer: EventObserver;
  private readonly series = new LRUCache<string, Series>({ max: 2000, ttl: SERIES_MS, updateAgeOnGet: true });
  /** For each object, the time at which its allowance will be whole again. */
  private readonly refilledAt = new LRUCache<string, number>({ max: 5000 });
  private readonly queue = new Set<Series>();
  private sending: Promise<void> | undefined;
  private flushing = false;

  constructor(api: EventsApi, observer: EventObserver) {
    this.api = api;
    this.observer = observer;
  }

  add(finding: Finding): void {
    const { object, rule, severity, action, user, paths } = finding;
    // An Event about an Event would feed on itself.
    if (severity === 'info' || object.kind === 'Event') return;
    const key = [object.uid, rule, severity, action, user, paths[0], paths.length].join('\n');
    const known = this.series.get(key);
    if (this.queue.size >= MAX_QUEUED && !(known && this.queue.has(known))) {
      this.observer.dropped('queue_full', 1);
    } else if (!known && !this.takeAllowance(object.uid)) {
      this.observer.dropped('rate_limited', 1);
    } else {
      const series = known ?? newSeries(finding);
      if (!known) this.series.set(key, series);
      series.count++;
      series.lastSeen = finding.time;
      this.queue.add(series);
      this.sending ??= this.drain();
    }
  }

  /** Sends what waits, without the usual pauses. */
  async flush(): Promise<void> {
    this.flushing = true;
    await this.sending;
  }

  private takeAllowance(uid: string): boolean {
    const now = Date.now();
    const refilledAt = Math.max(this.refilledAt.get(uid) ?? 0, now) + OBJECT_REFILL_MS;
    if (refilledAt - now > OBJECT_BURST * OBJECT_REFILL_MS) return false;
    this.refilledAt.set(uid, refilledAt);
    return true;
  }

  private async drain(): Promise<void> {
    let pause = 0; // even a pause of zero lets the answer leave first
    while (this.queue.size > 0) {
      await sleep(this.flushing ? 0 : pause);
      const due = [...this.queue].find(({ notBefore }) => this.flushing || notBefore <= Date.now());
      pause = due ? await this.send(due) : NOTHING_DUE_MS;
    }
    this.sending = undefined;
  }

  /** Returns how long to wait before the next send. */
  private async send(series: Series): Promise<number> {
    const { name, finding, count, lastSeen, settled } = series;
    this.queue.delete(series);
    series.settled = count;
    series.notBefore = Date.now() + series.pause;
    series.pause = Math.min(2 * series.pause, LONGEST_PAUSE_MS);
    try {
      await this.api[series.created ? 'extend' : 'create']({ name, finding, count, lastSeen });
      series.created = true;
      this.observer.sent();
      return BETWEEN_SENDS_MS;
    } catch (error) {
      if (isNamespaceGoing(error)) return BETWEEN_SENDS_MS;
      // 404: the Event has expired. 409: another replica made it, or a create that timed out did arrive.
      if (statusOf(error) === 404 || statusOf(error) === 409) series.created = statusOf(error) === 409;
      if (statusOf(error) === 409) return BETWEEN_SENDS_MS;
      this.observer.dropped(dropReason(error), count - settled, error);
      return dropReason(error) === 'refused' ? BETWEEN_SENDS_MS : AFTER_FAILURE_MS;
    }
  }
}

function newSeries(finding: Finding): Series {
  return {
    // Another replica that sees the same write at the other hook picks the same name.
    name: `patchguard-${finding.id}-${finding.action}`,
    finding: { ...finding, restore: undefined, ownership: undefined, paths: [] },
    count: 0,
    settled: 0,
    created: false,
    lastSeen: finding.time,
    notBefore: 0,
    pause: 1000,
  };
}
