import { lossRule } from '../loss/loss-rule.js';
import type { Rule } from './rule.js';

/** Status is lost, mostly to a writer that built it from nothing in place of changing what it read. */
export const statusDrop: Rule = lossRule('status', ({ path }) =>
  path.includes('conditions')
    ? 'Set your condition in the list that you just read: a merge patch replaces the whole list.'
    : 'Change the status that you just read, or patch only your own fields.',
);
