import { keepLast } from './recent.js';

export interface Span {
  readonly count: number;
  readonly seconds: number;
}

/** Counts events in a sliding window, and knows whether the run that they form has been reported. */
export class Rate {
  private readonly times: number[] = [];
  private reportedAt: number | undefined;
  private sinceReport = 0;

  /** Adds an event, and tells how many the window now holds, counting up to `most`. */
  add(now: number, limit: Span, most = limit.count): number {
    while ((this.times[0] ?? now) < now - limit.seconds * 1000) this.times.shift();
    keepLast(this.times, now, most);
    this.sinceReport++;
    // A run ends well below the threshold, so that one which hovers around it stays one run.
    if (this.times.length <= limit.count / 2) this.reportedAt = undefined;
    return this.times.length;
  }

  get reported(): boolean {
    return this.reportedAt !== undefined;
  }

  reportedWithin(now: number, seconds: number): boolean {
    return this.reportedAt !== undefined && now - this.reportedAt < seconds * 1000;
  }

  /** The events that no earlier report of this run covered. */
  report(now: number): Span {
    const count = this.reported ? this.sinceReport : this.times.length;
    const since = this.reportedAt ?? this.times[0] ?? now;
    this.reportedAt = now;
    this.sinceReport = 0;
    return { count, seconds: Math.ceil(Math.max(now - since, 1) / 100) / 10 };
  }

  /** Adds an event, and reports a sustained run once a window. */
  sustain(now: number, limit: Span): Span | undefined {
    return this.add(now, limit) >= limit.count && !this.reportedWithin(now, limit.seconds)
      ? this.report(now)
      : undefined;
  }
}
