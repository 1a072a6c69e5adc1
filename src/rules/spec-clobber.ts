import { lossRule } from '../loss/loss-rule.js';
import type { Rule } from './rule.js';

/** Content outside metadata and status is lost, mostly to a writer that sent a parent in place of its own fields. */
export const specClobber: Rule = lossRule('spec', ({ isProtected }) =>
  isProtected
    ? 'Patch the fields that you own, not their parent, and leave protected ones in place.'
    : 'Patch the fields that you own, not their parent, and keep the fields that your types do not know.',
);
