import type { Action } from '../../findings/finding.js';
import type { Severity } from '../../policy/vocabulary.js';

/** One finding, or past a bound several. Times are seconds since 1970. */
export interface Occurrence {
  readonly id: string;
  readonly otherIds?: readonly string[];
  readonly time: number;
  /** When the first write of a stored record came. */
  readonly first?: number;
  /** When the loop, fight or burst that it sums up began. */
  readonly began?: number;
  /** An index into `sources`. */
  readonly source: number;
  action: Action;
  /** The same number for all findings of a write that would be denied, and 0 for the others. */
  denial: number;
  findings: number;
  writes: number;
}

/** All that one user did to the same paths of one object, under one rule. */
export interface Fold {
  readonly user: string;
  readonly manager: string;
  readonly rule: string;
  readonly severity: Severity;
  readonly namespace: string;
  readonly object: string;
  readonly paths: readonly string[];
  readonly isLoss: boolean;
  /** What shows that a lost value came back. */
  readonly writtenBack?: string;
  /** The finding that the message and the diff are from. */
  readonly id: string;
  readonly message: string;
  readonly hint: string;
  readonly diff: readonly string[];
  readonly occurrences: readonly Occurrence[];
}

export interface PageData {
  /** The starts of restore commands. */
  readonly sources: readonly string[];
  readonly folds: readonly Fold[];
}
