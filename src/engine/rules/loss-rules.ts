import { governsDeletion, type Loss } from '../loss/loss.js';
import { REMOVAL_RULE_OF } from '../policy/vocabulary.js';
import { isCondition, isConditionList } from '../shape/conditions.js';
import type { Area } from '../write/halves.js';
import { draftsOf } from './loss-drafts.js';
import type { Rule } from './rule.js';

function lossRule(area: Area, fix: (loss: Loss) => string): Rule {
  return {
    id: REMOVAL_RULE_OF[area],
    timing: 'current',
    inspect: (context) =>
      draftsOf(
        context,
        context.judgements.filter(({ loss }) => loss.area === area),
        fix,
      ),
  };
}

/** Content outside metadata and status is lost, mostly to a writer that sent a parent in place of its own fields. */
export const specClobber: Rule = lossRule('spec', ({ isProtected }) =>
  isProtected
    ? 'Patch the fields that you own, not their parent, and leave protected ones in place.'
    : 'Patch the fields that you own, not their parent, and keep the fields that your types do not know.',
);

/** Status is lost, mostly to a writer that built it from nothing in place of changing what it read. */
export const statusDrop: Rule = lossRule('status', ({ path }) =>
  isCondition(path) || isConditionList(path)
    ? 'Set your condition in the list that you just read, and keep the others.'
    : 'Change the status that you just read, or patch only your own fields.',
);

/** Labels, annotations, finalizers or ownerReferences are lost to a writer that assigned the whole map or list. */
export const metadataClobber: Rule = lossRule('metadata', (loss) =>
  governsDeletion(loss)
    ? 'Change only your own entry in the list that you just read, and send its resourceVersion.'
    : 'Merge your keys into the map that you read; do not assign the whole map.',
);
