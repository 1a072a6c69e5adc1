import { LRUCache } from 'lru-cache';
import type { Finding } from './finding.js';

/**
 * - `new`: record it.
 * - `repeat`: another attempt at a write that did not land. Count it.
 * - `echo`: the other hook's view of an attempt that is already counted.
 */
export type Novelty = 'new' | 'repeat' | 'echo';

/** The ids that this process has recorded lately. */
export class Ledger {
  private readonly stages = new LRUCache<string, Finding['stage']>({ max: 20_000 });

  enter({ id, stage }: Finding): Novelty {
    const first = this.stages.get(id);
    if (first) return first === stage ? 'repeat' : 'echo';
    this.stages.set(id, stage);
    return 'new';
  }
}
