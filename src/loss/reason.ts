import type { Severity } from '../policy/vocabulary.js';
import type { Evidence } from './evidence.js';
import type { Loss } from './loss.js';

export interface Verdict {
  readonly severity: Severity | 'silent';
  /** Finishes the message: what makes this loss an error, or leaves it in doubt. `{path}` names the loss. */
  readonly why: string;
  /** Which doubt held, where the reason is `doubtful`. */
  readonly doubt?: string;
}

export const SILENT: Verdict = { severity: 'silent', why: '' };
export const info = (why: string): Verdict => ({ severity: 'info', why });
export const warning = (why: string): Verdict => ({ severity: 'warning', why });
export const error = (why: string): Verdict => ({ severity: 'error', why });

/** One row of the table in docs/losses.md. */
export interface Reason {
  readonly name: string;
  /** The API server may refuse such a write as invalid, with no word of what it lost. */
  readonly mayBeInvalid?: boolean;
  /**
   * Looks at the write once, and returns the judge of each loss. That gives undefined where the next reason should
   * be asked. `standing` are the losses that no earlier reason let pass in silence.
   */
  judge(evidence: Evidence, standing: readonly Loss[]): (loss: Loss) => Verdict | undefined;
}

/** A reason that only ever lets losses pass. */
export function excuse(
  name: string,
  applies: (evidence: Evidence, standing: readonly Loss[]) => (loss: Loss) => boolean,
): Reason {
  return {
    name,
    judge(evidence, standing) {
      const test = applies(evidence, standing);
      return (loss) => (test(loss) ? SILENT : undefined);
    },
  };
}
