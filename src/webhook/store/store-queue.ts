import { setTimeout as sleep } from 'node:timers/promises';
import type { Counter, Gauge } from 'prom-client';
import type { Finding, LostValues } from '../../engine/findings/finding.js';
import { explainApiError, statusOf } from '../../io/kube/api-error.js';
import type { StoreApi } from '../../io/store/store-api.js';
import { recordName, recordOf, STORE_API_VERSION } from '../../io/store/store-record.js';
import { StoreBacklog, type Waiting } from './store-backlog.js';
import { type StoreBounds, StoreWriter } from './store-writer.js';

export const STORE_DROPS = ['queue_full', 'full', 'missing', 'refused', 'unreachable'] as const;
type StoreDrop = (typeof STORE_DROPS)[number];
type Metrics = Record<'storeWrites' | 'storeDrops' | 'storeRemovals', Counter> &
  Record<'storeRecords' | 'storeBytes', Gauge>;
type Complain = (message: string, details: object) => void;

const TIDY_MS = 60_000;
const IDLE_MS = 100;
const AFTER_FAILURE_MS = 1000;
const TRIES = 5;
/** Ten minutes' worth. The quota controller may take five to count a new CRD, and until then each create is refused. */
const TRIES_AT_NEW_QUOTA = 600;

const WHY: Readonly<Record<StoreDrop, string>> = {
  queue_full: 'findings come faster than --store-writes-per-second lets them be written',
  full: 'it is full; raise --store-max-records or --store-max-bytes, and its ResourceQuota',
  missing: 'the CRD findings.patchguard.io or the namespace is missing; upgrade the chart or apply install.yaml',
  refused: "the API server refuses; check the store's Role and ResourceQuota",
  unreachable: 'the API server is busy or out of reach',
};

function dropReason(error: unknown): StoreDrop {
  const status = statusOf(error);
  if (status === undefined || status >= 500 || status === 429 || status === 409) return 'unreachable';
  if (status === 404) return 'missing';
  return explainApiError(error).includes('exceeded quota') ? 'full' : 'refused';
}

const isQuotaNew = (error: unknown): boolean => explainApiError(error).includes('status unknown for quota');

/** Only the status is told, since an answer about a record may quote its values. */
const causeOf = (error: unknown): string => (statusOf(error) ? `HTTP ${statusOf(error)}` : explainApiError(error));

/** Writes findings to the store in the background. It drops and counts what it cannot write. */
export class StoreQueue {
  private readonly backlog = new StoreBacklog();
  private readonly writer: StoreWriter;
  private readonly metrics: Metrics;
  private readonly complain: Complain;
  private working: Promise<void> | undefined;
  private isUntidy = false;

  constructor(api: StoreApi, bounds: StoreBounds, metrics: Metrics, complain: Complain) {
    this.writer = new StoreWriter(api, bounds, (reason) => metrics.storeRemovals.inc({ reason }));
    this.metrics = metrics;
    this.complain = complain;
    const tidy = (): void => {
      this.isUntidy = true;
      this.working ??= this.work();
    };
    setInterval(tidy, Math.min(TIDY_MS, bounds.ageSeconds * 1000)).unref();
    tidy();
  }

  add(finding: Finding, { exact }: { readonly exact?: LostValues }): void {
    // Conflicts are routine, and a record about a record would feed on itself.
    if (finding.rule === 'stale-write' || finding.object.apiVersion === STORE_API_VERSION) return;
    this.enqueue({ name: recordName(finding, exact), record: recordOf(finding, exact), findings: 1, failures: 0 });
    this.working ??= this.work();
  }

  /** Writes what waits, without the usual pauses. */
  async flush(): Promise<void> {
    this.writer.hurried = true;
    await this.working;
  }

  private enqueue(waiting: Waiting): void {
    const dropped = this.backlog.add(waiting);
    if (dropped > 0) this.drop('queue_full', dropped);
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
    this.working = undefined;
  }

  private async send(waiting: Waiting): Promise<void> {
    try {
      if (await this.writer.put(waiting.name, waiting.record)) this.metrics.storeWrites.inc();
      else this.drop('full', waiting.findings);
    } catch (error) {
      const [reason, failures] = [dropReason(error), waiting.failures + 1];
      const awaitsQuota = isQuotaNew(error) && !this.writer.hurried;
      // A quota that is `full` may only have yet to count the latest evictions.
      const mayPass = awaitsQuota || reason === 'unreachable' || reason === 'full';
      if (awaitsQuota) this.complain("findings wait until Kubernetes has counted the store's ResourceQuota", {});
      if (mayPass && failures < (awaitsQuota ? TRIES_AT_NEW_QUOTA : TRIES)) this.enqueue({ ...waiting, failures });
      else this.drop(reason, waiting.findings, error);
      if (!this.writer.hurried) await sleep(mayPass ? AFTER_FAILURE_MS : IDLE_MS);
    }
  }

  private async tidy(): Promise<void> {
    try {
      this.isUntidy = await this.writer.tidy();
    } catch (error) {
      this.isUntidy = false;
      this.complain(`the store cannot be used: ${WHY[dropReason(error)]}`, { cause: causeOf(error) });
    }
  }

  private drop(reason: StoreDrop, count: number, error?: unknown): void {
    this.metrics.storeDrops.inc({ reason }, count);
    this.complain(
      `findings did not reach the store: ${WHY[reason]}`,
      error ? { reason, cause: causeOf(error) } : { reason },
    );
  }
}
