import type { Path } from '../fields/path.js';
import type { Span } from '../history/rate.js';
import type { Loss } from '../loss/loss.js';
import type { Bug, RuleId, Severity } from '../policy/vocabulary.js';
import type { Write } from '../write/write.js';
import type { WriteContext } from './write-context.js';

/** What a rule saw. What is done about it is the guard's business. */
export interface DraftFinding {
  readonly severity: Severity;
  readonly reason: string;
  readonly doubt?: string;
  readonly bug?: Bug | 'same-copy';
  readonly dropsOwn?: boolean;
  readonly paths: readonly Path[];
  readonly owners: readonly string[];
  /** Holds no values from the object. */
  readonly message: string;
  readonly hint: string;
  readonly losses?: readonly Loss[];
  /** The change in which they go, where that is no UPDATE. */
  readonly write?: Write;
  /** What the same write sets. */
  readonly sets?: readonly Path[];
  readonly span?: Span;
  /** It happens all the time in a healthy cluster, so a log may sum it up. */
  readonly isRoutine?: boolean;
  /** It is news even where the same write was recorded for another reason. */
  readonly standsApart?: boolean;
  /** The API server may undo this by itself. */
  readonly mayBeUndone?: boolean;
}

export interface Rule {
  readonly id: RuleId;
  /** The writes that it looks at: updates that can land, those that will get a 409, or another operation. */
  readonly timing: Exclude<Write['timing'], 'ahead'>;
  inspect(context: WriteContext): DraftFinding[];
}
