import type { Path } from '../fields/path.js';
import type { Span } from '../history/rate.js';
import type { Loss } from '../loss/losses.js';
import type { RuleId, Severity } from '../policy/vocabulary.js';
import type { Scene } from './scene.js';

/** What a rule saw. What is done about it is the guard's business. */
export interface Observation {
  readonly severity: Severity;
  readonly reason: string;
  readonly paths: readonly Path[];
  readonly owners: readonly string[];
  /** Holds no values from the object. */
  readonly message: string;
  readonly hint: string;
  readonly losses?: readonly Loss[];
  readonly span?: Span;
  /** No later webhook is likely to mend this, and the API server may refuse it before the validating hook. */
  readonly urgent?: boolean;
  /** The API server may yet undo this by itself, so only the validating hook can say that it happened. */
  readonly tentative?: boolean;
  /** A `write-loop` finding speaks for this one. */
  readonly summedUp?: boolean;
}

export interface Rule {
  readonly id: RuleId;
  /** The writes that it looks at: those that can land, or those that will get a 409. */
  readonly timing: 'current' | 'stale';
  inspect(scene: Scene): Observation[];
}
