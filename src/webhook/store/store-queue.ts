import { setTimeout as sleep } from 'node:timers/promises';
import type { Counter, Gauge } from 'prom-client';
import type { Finding, LostValues } from '../../engine/findings/finding.js';
import { explainApiError, statusOf } from '../../io/kube/api-error.js';
import type { StoreApi } from '../../io/store/store-api.js';
import { recordName, recordOf } from '../../io/store/store-record.js';
import { STORE_API_VERSION } from '../../io/store/store-resource.js';
import { StoreBacklog, type Waiting } from './store-backlog.js';
import type { StoreListener } from './store-writer.js';
import { type StoreBounds, StoreWriter } from './store-writer.js';

export const STORE_DROPS = ['queue_full', 'full', 'missing', 'refused', 'invalid', 'shutdown'] as const;
type StoreDrop = (typeof STORE_DROPS)[number];
type Failure = Exclude<StoreDrop, 'queue_full' | 'shutdown'> | 'unreachable';
type Metrics = Record<'storeWrites' | 'storeRetries' | 'storeDrops' | 'storeRemovals', Counter> &
  Record<'storeRecords' | 'storeBytes', Gauge>;
type Complain = (message: string, details: object) => void;

const TIDY_MS = 60_000;
const IDLE_MS = 100;
const AFTER_FAILURE_MS = 1000;
/** An API server that has just started, or has just been given the install, refuses for a moment. So does a quota. */
const PATIENCE_MS = 30_000;
/** The API server updates the quota once for all the creates that are under way, so many lanes pay. */
const LANES_AT_SHUTDOWN = 32;

const WHY: Readonly<Record<StoreDrop | Failure, string>> = {
  queue_full: 'too many wait, since the store is out of reach or --store-writes-per-second is too low',
  full: 'it is full; raise --store-max-records or --store-max-bytes, and its ResourceQuota',
  missing: 'the CRD findings.patchguard.io or the namespace is missing; upgrade the chart or apply install.yaml',
  refused: "the API server refuses; check the store's Role and ResourceQuota",
  invalid: 'the API server finds a record invalid or too large',
  shutdown: 'the time for shutting down ran out',
  unreachable: 'the API server is busy or out of reach',
};

function failureOf(error: unknown): Failure {
  const status = statusOf(error);
  const text = explainApiError(error);
  // etcd's own limit on size comes as a 500.
  if (status === 400 || status === 413 || status === 422 || /too large|larger than max/.test(text)) return 'invalid';
  if (status === undefined || status >= 500 || status === 429 || status === 409) return 'unreachable';
  if (status === 404) return 'missing';
  return text.includes('exceeded quota') ? 'full' : 'refused';
}

/** Only the status is told, since an answer about a record may quote its values. */
const causeOf = (error: unknown): string => (statusOf(error) ? `HTTP ${statusOf(error)}` : explainApiError(error));

/** Writes findings to the store in the background. They wait out an outage; what it cannot write, it counts. */
export class StoreQueue {
  private readonly backlog = new StoreBacklog();
  private readonly lanes = new Set<Promise<void>>();
  private readonly writer: StoreWriter;
  private readonly metrics: Metrics;
  private readonly complain: Complain;
  private isUntidy = false;
  /** Since when the API server has answered every write with a refusal. */
  private refusedSince: number | undefined;
  /** Findings that wait, or are being written. */
  private unsettled = 0;
  private droppedAtShutdown = 0;

  constructor(
    api: StoreApi,
    bounds: StoreBounds,
    metrics: Metrics,
    complain: Complain,
    sawLoss?: StoreListener['sawLoss'],
  ) {
    this.writer = new StoreWriter(api, bounds, { removed: (reason) => metrics.storeRemovals.inc({ reason }), sawLoss });
    this.metrics = metrics;
    this.complain = complain;
    const tidy = (): void => {
      this.isUntidy = true;
      this.wake();
    };
    setInterval(tidy, Math.min(TIDY_MS, bounds.ageSeconds * 1000)).unref();
    tidy();
  }

  add(finding: Finding, { exact }: { readonly exact?: LostValues }): void {
    // Conflicts are routine, and a record about a record would feed on itself.
    if (finding.rule === 'stale-write' || finding.object.apiVersion === STORE_API_VERSION) return;
    this.unsettled++;
    this.enqueue({ name: recordName(finding, exact), record: recordOf(finding, exact), findings: 1 });
    this.wake();
  }

  /** For shutdown. From now on it writes in several lanes, with no pauses. Resolves once nothing waits. */
  async flush(): Promise<void> {
    this.writer.hurried = true;
    this.wake();
    while (this.lanes.size > 0) await Promise.all(this.lanes);
  }

  /** Counts what still waits as dropped. Returns how many findings were dropped since the first `flush`. */
  giveUp(): number {
    if (this.unsettled > 0) this.drop('shutdown', this.unsettled);
    return this.droppedAtShutdown;
  }

  private enqueue(waiting: Waiting): void {
    const dropped = this.backlog.add(waiting);
    if (dropped > 0) this.drop('queue_full', dropped);
  }

  private wake(): void {
    while (this.lanes.size < (this.writer.hurried ? LANES_AT_SHUTDOWN : 1)) {
      const lane: Promise<void> = this.work().finally(() => this.lanes.delete(lane));
      this.lanes.add(lane);
    }
  }

  private async work(): Promise<void> {
    await sleep(0); // lets the answer leave first
    while (this.backlog.size > 0 || (this.isUntidy && !this.writer.hurried)) {
      const waiting = this.backlog.take(Date.now(), this.writer.hurried);
      if (waiting) await this.send(waiting);
      if (this.isUntidy && !this.writer.hurried) await this.tidy();
      else await sleep(waiting ? 0 : IDLE_MS);
      this.metrics.storeRecords.set(this.writer.used.records);
      this.metrics.storeBytes.set(this.writer.used.bytes);
    }
  }

  private async send(waiting: Waiting): Promise<void> {
    try {
      if (!(await this.writer.put(waiting.name, waiting.record))) return this.drop('full', waiting.findings);
      this.refusedSince = undefined;
      this.unsettled -= waiting.findings;
      this.metrics.storeWrites.inc();
    } catch (error) {
      const failure = failureOf(error);
      if (failure === 'unreachable') this.refusedSince = undefined;
      else if (failure === 'invalid' || this.hasLostPatience()) {
        this.drop(failure, waiting.findings, error);
        return sleep(IDLE_MS);
      }
      this.metrics.storeRetries.inc();
      this.complain(`findings wait for the store: ${WHY[failure]}`, { cause: causeOf(error) });
      this.enqueue({ ...waiting, hasFailed: true });
      await sleep(AFTER_FAILURE_MS);
    }
  }

  private hasLostPatience(): boolean {
    this.refusedSince ??= Date.now();
    return Date.now() - this.refusedSince >= PATIENCE_MS;
  }

  private async tidy(): Promise<void> {
    try {
      this.isUntidy = await this.writer.tidy();
    } catch (error) {
      this.isUntidy = false;
      this.complain(`the store cannot be used: ${WHY[failureOf(error)]}`, { cause: causeOf(error) });
    }
  }

  private drop(reason: StoreDrop, count: number, error?: unknown): void {
    this.unsettled -= count;
    if (this.writer.hurried) this.droppedAtShutdown += count;
    this.metrics.storeDrops.inc({ reason }, count);
    this.complain(
      `findings did not reach the store: ${WHY[reason]}`,
      error ? { reason, cause: causeOf(error) } : { reason },
    );
  }
}
