import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Finding } from '../../engine/findings/finding.js';
import { STORE_DROPS } from '../store/store-queue.js';
import { FINDING_LABELS, FindingSeries, isAlarming } from './finding-series.js';

const DURATIONS_A_BATCH = 128;

const REFUSALS = ['invalid', 'too_large', 'too_deep', 'overloaded', 'timed_out'] as const;
export type Refusal = (typeof REFUSALS)[number];
const EVENT_DROPS = ['queue_full', 'rate_limited', 'refused', 'throttled', 'unreachable'] as const;
export type EventDrop = (typeof EVENT_DROPS)[number];

/** Names and labels here are part of the interface: see docs/observability.md. */
export class Metrics {
  readonly registry = new Registry();
  private readonly durations: [stage: string, seconds: number][] = [];
  private readonly reviewSeconds = new Histogram({
    name: 'patchguard_review_duration_seconds',
    help: 'Time from the arrival of a review to its answer.',
    labelNames: ['stage'],
    buckets: [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2],
    collect: () => this.observeDurations(),
    registers: [this.registry],
  });
  readonly internalErrors = this.counter('internal_errors', 'Faults in patchguard; each write was allowed.', 'source', [
    'engine',
  ]);
  readonly refusedRequests = this.counter('refused_requests', 'Requests that were not judged.', 'reason', REFUSALS);
  readonly refusedHandshakes = this.counter('refused_handshakes', 'TLS handshakes that failed or were refused.');
  readonly unverifiedReviews = this.counter('unverified_reviews', 'Reviews without the token: judged, not recorded.');
  readonly sentEvents = this.counter('events_sent', 'Events created or updated.');
  readonly droppedEvents = this.counter('events_dropped', 'Findings that reached no Event.', 'reason', EVENT_DROPS);
  readonly droppedFindings = this.counter('findings_dropped', 'Findings that an output lost.', 'output', [
    'stdout',
    'file',
  ]);
  readonly storeWrites = this.counter('store_writes', 'Records created or updated in the store.');
  readonly storeRetries = this.counter('store_retries', 'Writes to the store that failed, and are tried again.');
  readonly storeDrops = this.counter('store_dropped', 'Findings that did not reach the store.', 'reason', STORE_DROPS);
  readonly storeRemovals = this.counter('store_removed', 'Records deleted from the store.', 'reason', [
    'expired',
    'evicted',
  ]);
  readonly storeRecords = this.gauge('store_records', 'Records in the store, from all replicas.');
  readonly storeBytes = this.gauge('store_bytes', 'Their size, as the bound counts it.');
  readonly reportWrites = this.counter('report_writes', 'Writes of openreports.io objects.', 'outcome', [
    'ok',
    'failed',
  ]);
  readonly reloadFailures = this.counter('reload_failures', 'Failed reloads; the last good one stays.', 'what', [
    'policy',
    'certificate',
    'schemas',
    'decisions',
  ]);
  readonly policyValid = this.gauge(
    'policy_file_valid',
    '1 while the policy file is the one in force, 0 while it is broken.',
  );
  readonly decisions = this.gauge('decisions', 'Policy objects that are active, expired, or broken and passed over.', [
    'state',
  ]);
  readonly decisionsRead = this.gauge(
    'decisions_read',
    '0 until the decisions have been read; nothing is blocked until then.',
  );
  readonly certificateExpiry = this.gauge(
    'certificate_expiry_timestamp_seconds',
    'When the serving certificate expires.',
  );
  readonly schemaKinds = this.gauge('schema_kinds', 'Kinds whose schema is loaded, each version counted.');
  readonly schemasMissing = this.gauge(
    'schemas_missing',
    'Guarded group versions with no schemas; 1 until a cluster has said which there are.',
  );
  // Two replicas may each see a write at one hook. Summed over replicas, the larger stage counts it once.
  private readonly findings = new Counter({
    name: 'patchguard_findings_total',
    help: 'Findings by the hook at which this replica first saw them, with each refused or conflicting attempt counted.',
    labelNames: [...FINDING_LABELS, 'stage'],
    registers: [this.registry],
  });
  // A counter that is born at 1 looks the same after a first loss, a restart and a gap in scraping. A time does not.
  private readonly lastFinding = new Gauge({
    name: 'patchguard_last_finding_timestamp_seconds',
    help: 'When the latest error, denial, repair, loop or fight was found.',
    labelNames: FINDING_LABELS,
    registers: [this.registry],
  });
  private readonly findingSeries = new FindingSeries();
  readonly ready = this.gauge('ready', '1 while /readyz says that this replica takes reviews.');

  constructor() {
    this.schemasMissing.set(1);
  }

  /** Observed in batches, which takes a fraction of the time of one call into prom-client for each review. */
  timeReview(stage: string, seconds: number): void {
    if (this.durations.push([stage, seconds]) >= DURATIONS_A_BATCH) this.observeDurations();
  }

  countFinding(finding: Finding): void {
    const labels = this.findingSeries.labelsFor(finding);
    this.findings.inc({ ...labels, stage: finding.stage });
    if (isAlarming(finding)) this.lastFinding.set(labels, Date.parse(finding.time) / 1000);
  }

  private observeDurations(): void {
    for (const [stage, seconds] of this.durations.splice(0)) this.reviewSeconds.observe({ stage }, seconds);
  }

  // Known label values start at zero, or an alert on increase() would miss their first count.
  private counter(name: string, help: string, label?: string, values: readonly string[] = []): Counter {
    const labelNames = label ? [label] : [];
    const counter = new Counter({ name: `patchguard_${name}_total`, help, labelNames, registers: [this.registry] });
    for (const value of values) counter.labels(value).inc(0);
    return counter;
  }

  private gauge(name: string, help: string, labelNames: readonly string[] = []): Gauge {
    return new Gauge({ name: `patchguard_${name}`, help, labelNames, registers: [this.registry] });
  }
}
