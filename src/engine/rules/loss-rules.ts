import { isUnblockedGuess, type Judgement } from '../loss/judge.js';
import { governsDeletion, type Loss } from '../loss/loss.js';
import { ALLOW_REMOVAL, LOSS_RULE_OF, SEVERITIES, type Severity } from '../policy/vocabulary.js';
import { isCondition, isConditionList } from '../shape/conditions.js';
import { groupBy, unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';
import type { Area } from '../write/halves.js';
import type { DraftFinding, Rule } from './rule.js';
import type { WriteContext } from './write-context.js';

const IF_MEANT = `If this is meant, list the paths in the annotation ${ALLOW_REMOVAL}.`;
const IF_NOT_MEANT = 'If this was not meant, `patchguard restore` puts the values back.';

function verbFor(losses: readonly Loss[]): string {
  if (losses.every(({ how }) => how === 'replaced')) return 'overwrites';
  if (losses.every(({ sign, left }) => sign && left !== undefined)) return 'drops part of';
  if (losses.every(({ how, sign }) => how === 'overwritten' && !sign)) return 'overwrites most of';
  return losses.every(({ how }) => how === 'emptied') ? 'empties' : 'removes';
}

function observe(
  context: WriteContext,
  severity: Severity,
  judgements: readonly Judgement[],
  fix: (loss: Loss) => string,
): DraftFinding[] {
  const [first] = judgements;
  if (!first) return [];
  const losses = judgements.map(({ loss }) => loss);
  const paths = losses.map(({ path }) => path);
  const lossOwners = losses.map((loss) => context.evidence.ownersOf(loss));
  const owners = unique(lossOwners.flatMap(({ owners, others }) => (others.length > 0 ? others : owners))).sort();
  const lost = new Set(paths);
  const sets = context.evidence.setsAgainst(first.loss.area).flatMap(({ path }) => (lost.has(path) ? [] : [path]));
  const setBy = owners.length > 0 ? ` (set by ${listed(owners, 100)})` : '';
  const whileSetting = sets.length > 0 ? ` while setting ${context.named(sets, 100)}` : '';
  const why = first.verdict.why.replace('{path}', () => context.named([first.loss.path], 100));
  return [
    {
      severity,
      reason: first.verdict.reason,
      doubt: first.verdict.doubt,
      bug: first.verdict.bug,
      isRoutine: severity === 'info',
      paths,
      owners,
      losses,
      sets,
      message: `${context.who} ${verbFor(losses)} ${context.named(paths)}${setBy}${whileSetting}. ${why}`.trim(),
      hint: severity === 'info' ? IF_NOT_MEANT : `${fix(first.loss)} ${IF_MEANT}`,
    },
  ];
}

/** The rule for the losses in one area, with one finding for each severity. */
function lossRule(area: Area, fix: (loss: Loss) => string): Rule {
  return {
    id: LOSS_RULE_OF[area],
    timing: 'current',
    inspect(context) {
      const judgements = context.judgements.filter(({ loss }) => loss.area === area);
      if (judgements.length === 0) return [];
      return SEVERITIES.flatMap((severity) => {
        const alike = judgements.filter(({ verdict }) => verdict.severity === severity);
        const parts = groupBy(alike, (judgement) => isUnblockedGuess(judgement, context.evidence));
        return [...parts.values()].flatMap((part) => observe(context, severity, part, fix));
      });
    },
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
    ? 'Set your condition in the list that you just read: a merge patch replaces the whole list.'
    : 'Change the status that you just read, or patch only your own fields.',
);

/** Labels, annotations, finalizers or ownerReferences are lost to a writer that assigned the whole map or list. */
export const metadataClobber: Rule = lossRule('metadata', (loss) =>
  governsDeletion(loss)
    ? 'A merge patch replaces the whole list: send the resourceVersion with it, or use server-side apply.'
    : 'Merge your keys into the map that you read; do not assign the whole map.',
);
