import { isRepointing } from '../loss/overwrites.js';
import { draftsOf } from './loss-drafts.js';
import type { Rule } from './rule.js';

/** A write changes a value that another had set. That is mostly meant, so it is recorded and alarms nobody. */
export const overwrite: Rule = {
  id: 'overwrite',
  timing: 'current',
  inspect: (context) =>
    draftsOf(
      context,
      context.overwrites.filter((judgement) => !isRepointing(judgement)),
      () => 'Leave the field to its owner, or take it out of what you send.',
    ),
};
