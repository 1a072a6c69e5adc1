import type { Path } from '../fields/path.js';
import type { Idleness } from '../write/idleness.js';
import type { Span } from './rate.js';

/** A loop that this write is part of. */
export interface Loop {
  readonly reason: Idleness['reason'] | 'unchanged' | 'restless';
  readonly paths: readonly Path[];
  /** The writes since its last report, where another is due. */
  readonly unreported: Span | undefined;
}
