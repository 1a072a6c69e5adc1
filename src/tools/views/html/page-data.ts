import type { CaseView } from '../../../engine/cases/case-view.js';
import type { Severity } from '../../../engine/policy/vocabulary.js';

/** The findings of one moment, or past a bound of a longer stretch. Times are seconds since 1970. */
export type Cell = [time: number, began: number, findings: number, writes: number, wouldDeny: number];

/** One finding. Its diff and its command are made together, so neither can be shown with another's. */
export interface Detail {
  readonly ids: readonly string[];
  readonly time: number;
  readonly message: string;
  readonly diff: readonly string[];
  /** Why the diff is not what happened, or why not all of it can be restored. */
  readonly caveat?: string;
  readonly isLost: boolean;
  readonly restore?: string;
}

/** What one case did to one object. */
export interface Row {
  readonly namespace: string;
  readonly object: string;
  /** The worst. */
  readonly severity: Severity;
  readonly cells: readonly Cell[];
  /** The latest of the worst, and then the others, the latest first. */
  readonly details: readonly Detail[];
}

export interface PageCase extends Pick<CaseView, 'id' | 'open' | 'rule' | 'severity' | 'commands'> {
  /** Its writer and, in a fight, the other side. */
  readonly users: readonly string[];
  readonly kind: string;
  readonly paths: string;
  readonly rows: readonly Row[];
}
