import { LRUCache } from 'lru-cache';
import type { Finding } from './finding.js';

/**
 * - `new`: record it.
 * - `amended`: it is recorded with another outcome, as when a denial follows a repair. Record it again.
 * - `repeat`: the writer tries a write that did not land once more. Count it.
 * - `echo`: the other hook's view, or the API server's own retry, of a write that is already counted.
 */
export type Novelty = 'new' | 'amended' | 'repeat' | 'echo';

interface Known {
  readonly action: Finding['action'];
  /** The calls of the mutating hook that the validating hook has yet to see. */
  awaited: number;
}

/** The API server tries again at once, where a controller that is woken takes longer or meets another object. */
const RETRY_MS = 1000;

/** The findings that this process has recorded lately. */
export class RecentFindings {
  private readonly ids = new LRUCache<string, Known>({ max: 20_000 });
  private readonly attempts = new LRUCache<string, number>({ max: 2_000 });

  enter(finding: Finding, attempt: number | undefined): Novelty {
    const { id, action, stage } = finding;
    const known = this.ids.get(id);
    // A denied write gets no further call, so each denial is a write of its own.
    const goesOn = action !== 'denied';
    if (known?.action !== action) {
      this.ids.set(id, { action, awaited: goesOn && stage === 'mutate' ? 1 : 0 });
      if (known) return 'amended';
      return goesOn && attempt !== undefined && this.isRetry(finding, attempt) ? 'echo' : 'new';
    }
    if (goesOn && stage === 'mutate') known.awaited++;
    else if (known.awaited > 0) {
      known.awaited--;
      return 'echo';
    }
    return 'repeat';
  }

  /** A retry meets a newer stored version, so it has an id of its own. */
  private isRetry({ rule, severity, action, time }: Finding, attempt: number): boolean {
    const key = `${attempt} ${rule} ${severity} ${action}`;
    const now = Date.parse(time);
    const last = this.attempts.get(key);
    this.attempts.set(key, now);
    return last !== undefined && now - last <= RETRY_MS;
  }
}
