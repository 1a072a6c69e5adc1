import type { Bug, Severity } from '../policy/vocabulary.js';
import type { Evidence } from './evidence.js';
import type { Loss } from './loss.js';

export interface LossVerdict {
  readonly severity: Severity;
  readonly reason: string;
  /** Finishes the message: what makes this loss an error, or leaves it in doubt. `{path}` names the loss. */
  readonly why: string;
  readonly doubt?: string;
  readonly bug?: Bug;
}

export const SILENT = 'silent';
export const info = (reason: string, why: string): LossVerdict => ({ severity: 'info', reason, why });
export const warning = (reason: string, why: string): LossVerdict => ({ severity: 'warning', reason, why });
export const error = (reason: string, why: string): LossVerdict => ({ severity: 'error', reason, why });

/**
 * A row of the table in docs/losses.md. It gives undefined where the next should be asked. `standing` are the write's
 * losses that no earlier row let pass in silence.
 */
export type Reason = (
  loss: Loss,
  evidence: Evidence,
  standing: readonly Loss[],
) => LossVerdict | typeof SILENT | undefined;
