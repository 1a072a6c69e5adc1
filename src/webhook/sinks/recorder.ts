import type { Finding, LostValues } from '../../engine/findings/finding.js';
import { RecentFindings } from '../../engine/findings/recent-findings.js';
import type { Fault, Verdict } from '../../engine/guard/verdict.js';
import type { Complain } from './log.js';
import type { Metrics } from './metrics.js';

export interface FindingExtras {
  /** The writer tried again, and this very finding was added before. */
  readonly isRepeat: boolean;
  /** It happens all the time in a healthy cluster. */
  readonly isRoutine: boolean;
  /** The lost values with nothing masked, where the finding masks some. Only the store may keep these. */
  readonly exact?: LostValues;
}

/** A place that findings go to. It only queues: no request waits for it. */
export interface Sink {
  add(finding: Finding, extras: FindingExtras): void;
  flush(): Promise<void>;
}

/** Counts each write's findings once, and hands them to the sinks. */
export class Recorder {
  private readonly sinks: readonly Sink[];
  private readonly metrics: Metrics;
  private readonly complain: Complain;
  private readonly recent = new RecentFindings();

  constructor(sinks: readonly Sink[], metrics: Metrics, complain: Complain) {
    this.sinks = sinks;
    this.metrics = metrics;
    this.complain = complain;
  }

  record({ findings, summedUp, routine, exact, attempt, faults }: Verdict, dryRun: boolean): void {
    for (const fault of faults) this.fault(fault);
    if (dryRun) return;
    for (const finding of [...summedUp, ...findings]) {
      const novelty = this.recent.enter(finding, attempt);
      if (novelty === 'echo') continue;
      this.metrics.countFinding(finding);
      if (!summedUp.includes(finding))
        for (const sink of this.sinks)
          sink.add(finding, {
            isRepeat: novelty === 'repeat',
            isRoutine: routine.includes(finding),
            exact: exact?.get(finding),
          });
    }
  }

  fault({ source, error }: Fault): void {
    this.metrics.internalErrors.inc({ source });
    const stack = error instanceof Error ? error.stack : undefined;
    this.complain(`a fault in ${source}; the write was allowed`, { stack });
  }

  async close(): Promise<void> {
    await Promise.all(this.sinks.map((sink) => sink.flush()));
  }
}
