import type { Evidence } from './evidence.js';
import type { Loss } from './losses.js';

/** `why` finishes the message: it says what makes this loss an error, or leaves it in doubt. */
export type Verdict =
  { readonly severity: 'silent' } | { readonly severity: 'warning' | 'error'; readonly why: string };

export const SILENT: Verdict = { severity: 'silent' };
export const warning = (why: string): Verdict => ({ severity: 'warning', why });
export const error = (why: string): Verdict => ({ severity: 'error', why });

/** Undefined where the reason does not apply, and the next one is asked. */
export type Judge = (loss: Loss, evidence: Evidence) => Verdict | undefined;
