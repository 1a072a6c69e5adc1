import { lossRule } from '../loss/loss-rule.js';
import type { Rule } from './rule.js';

/** Labels, annotations, finalizers or ownerReferences are lost to a writer that assigned the whole map or list. */
export const metadataClobber: Rule = lossRule('metadata', ({ path }) =>
  path[1] === 'labels' || path[1] === 'annotations'
    ? 'Merge your keys into the map that you read; do not assign the whole map.'
    : 'A merge patch replaces the whole list: send the resourceVersion with it, or use server-side apply.',
);
