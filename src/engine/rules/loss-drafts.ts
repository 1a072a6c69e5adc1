import type { Evidence } from '../loss/evidence.js';
import type { Judgement } from '../loss/judge.js';
import { isUnblockedGuess } from '../loss/judge.js';
import type { Loss } from '../loss/loss.js';
import type { Severity } from '../policy/vocabulary.js';
import { ALLOW_REMOVAL, SEVERITIES } from '../policy/vocabulary.js';
import { groupBy, unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';
import type { DraftFinding } from './rule.js';
import type { WriteContext } from './write-context.js';

const IF_MEANT = `If this is meant, list the paths in the annotation ${ALLOW_REMOVAL}.`;
const IF_NOT_MEANT = 'If this was not meant, `patchguard restore` puts the values back.';

function verbFor(losses: readonly Loss[]): string {
  if (losses.every(({ how }) => how === 'replaced')) return 'overwrites';
  if (losses.every(({ sign, left }) => sign && left !== undefined)) return 'drops part of';
  if (losses.every(({ how, sign }) => how === 'overwritten' && !sign)) return 'overwrites most of';
  return losses.every(({ how }) => how === 'emptied') ? 'empties' : 'removes';
}

/** Old types cannot explain that, since the writer knows the fields that it has set. A deploy tool prunes its own. */
function dropsOwnSpec(evidence: Evidence): boolean {
  const { losses, write, policy, roles } = evidence;
  if (roles.writerDeploys || policy.managers.shared(write.writer.manager)) return false;
  const isField = (loss: Loss): boolean => loss.area === 'spec' && !loss.sign && !evidence.isBlank(loss);
  return losses.some((loss) => isField(loss) && evidence.isOwnAs([write.writer.manager], loss));
}

function draftOf(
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
      dropsOwn: first.loss.area === 'spec' && dropsOwnSpec(context.evidence),
      isRoutine: severity === 'info',
      paths,
      owners,
      losses,
      sets,
      message: `${context.who} ${verbFor(losses)} ${context.named(paths)}${setBy}${whileSetting}. ${why}`.trim(),
      hint:
        severity === 'info'
          ? IF_NOT_MEANT
          : `${fix(first.loss)} ${context.write.update.operation ? IF_NOT_MEANT : IF_MEANT}`,
    },
  ];
}

/** One finding for each severity. */
export function draftsOf(
  context: WriteContext,
  judgements: readonly Judgement[],
  fix: (loss: Loss) => string,
): DraftFinding[] {
  if (judgements.length === 0) return [];
  return SEVERITIES.flatMap((severity) => {
    const alike = judgements.filter(({ verdict }) => verdict.severity === severity);
    const parts = groupBy(alike, (judgement) => isUnblockedGuess(judgement, context.evidence));
    return [...parts.values()].flatMap((part) => draftOf(context, severity, part, fix));
  });
}
