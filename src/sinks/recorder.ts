import type { Logger } from 'pino';
import { explainApiError } from '../cluster/api-error.js';
import type { EventsApi } from '../cluster/events-api.js';
import type { Finding } from '../findings/finding.js';
import { Ledger } from '../findings/ledger.js';
import type { Decision, Fault } from '../guard/decision.js';
import { AuditFile } from './audit-file.js';
import { EventQueue } from './event-queue.js';
import { findingsLog } from './findings-log.js';
import { throttled } from './log.js';
import type { Metrics } from './metrics.js';
import { Output } from './output.js';

export interface RecorderParts {
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly auditLog?: string;
  readonly eventsApi?: EventsApi;
}

/** Hands findings to the log, the Events and the metrics. It only queues: no request waits for any of them. */
export class Recorder {
  private readonly metrics: Metrics;
  private readonly ledger = new Ledger();
  private readonly complain: (message: string, details: object) => void;
  private readonly stdout: Output;
  private readonly file: AuditFile | undefined;
  private readonly events: EventQueue | undefined;
  private readonly writeLine: (finding: Finding) => void;

  constructor({ log, metrics, auditLog, eventsApi }: RecorderParts) {
    this.metrics = metrics;
    this.complain = throttled(log);
    this.stdout = new Output(process.stdout, () => metrics.droppedFindings.inc({ output: 'stdout' }));
    this.file = auditLog
      ? new AuditFile(auditLog, (lines, cause) => {
          metrics.droppedFindings.inc({ output: 'file' }, lines);
          this.complain('findings did not reach the audit log', { cause });
        })
      : undefined;
    this.writeLine = findingsLog(this.file ? [this.stdout, this.file] : [this.stdout]);
    this.events =
      eventsApi &&
      new EventQueue(eventsApi, {
        sent: () => metrics.sentEvents.inc(),
        dropped: (reason, count, error) => {
          metrics.droppedEvents.inc({ reason }, count);
          this.complain(`Events were dropped: ${reason}`, error ? { cause: explainApiError(error) } : {});
        },
      });
  }

  record({ findings, summedUp, attempt, faults }: Decision, dryRun: boolean): void {
    for (const fault of faults) this.fault(fault);
    if (dryRun) return;
    for (const finding of summedUp)
      if (this.ledger.enter(finding, attempt) !== 'echo') this.metrics.countFinding(finding);
    for (const finding of findings) {
      const novelty = this.ledger.enter(finding, attempt);
      if (novelty === 'echo') continue;
      this.metrics.countFinding(finding);
      if (novelty !== 'repeat') this.writeLine(finding);
      // An Event about an Event would feed on itself.
      if (finding.severity !== 'info' && finding.object.kind !== 'Event') this.events?.add(finding);
    }
  }

  fault({ source, error }: Fault): void {
    this.metrics.internalErrors.inc({ source });
    const stack = error instanceof Error ? error.stack : undefined;
    this.complain(`a fault in ${source}; the write was allowed`, { stack });
  }

  async close(): Promise<void> {
    await Promise.all([this.stdout.flush(), this.file?.flush(), this.events?.flush()]);
  }
}
