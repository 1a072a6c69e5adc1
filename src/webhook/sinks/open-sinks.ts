import { explainApiError } from '../../io/kube/api-error.js';
import { auditFile } from './audit-file.js';
import { EventQueue } from './event-queue.js';
import type { EventsApi } from './events-api.js';
import { findingsLog, summingUp } from './findings-log.js';
import type { Complain } from './log.js';
import type { Metrics } from './metrics.js';
import { Output } from './output.js';
import type { Sink } from './recorder.js';

export interface Destinations {
  readonly auditLog?: string;
  readonly eventsApi?: EventsApi;
  readonly storeQueue?: Sink;
}

/** A sink for standard output and for each destination. What one drops is counted. */
export function openSinks(
  { auditLog, eventsApi, storeQueue }: Destinations,
  metrics: Metrics,
  complain: Complain,
): Sink[] {
  const sinks: Sink[] = [
    summingUp(findingsLog(new Output(process.stdout, () => metrics.droppedFindings.inc({ output: 'stdout' })))),
  ];
  if (auditLog) {
    const file = auditFile(auditLog, (lines, cause) => {
      metrics.droppedFindings.inc({ output: 'file' }, lines);
      complain('findings did not reach the audit log', { cause });
    });
    sinks.push(findingsLog(file));
  }
  if (eventsApi) {
    sinks.push(
      new EventQueue(eventsApi, {
        sent: () => metrics.sentEvents.inc(),
        dropped(reason, count, error) {
          metrics.droppedEvents.inc({ reason }, count);
          complain(`Events were dropped: ${reason}`, error ? { cause: explainApiError(error) } : {});
        },
      }),
    );
  }
  if (storeQueue) sinks.push(storeQueue);
  return sinks;
}
