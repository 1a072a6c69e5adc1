import type { Observation, Rule } from '../rules/rule.js';
import { listed, unique } from '../text/phrases.js';
import type { Area } from '../write/halves.js';
import { ALLOW_REMOVAL, RULE_OF } from './declared.js';
import { Evidence, setsAgainst } from './evidence.js';
import type { Loss } from './losses.js';
import { type Judgement, judge, REASONS } from './reasons.js';

const IF_MEANT = `If this is meant, list the paths in the annotation ${ALLOW_REMOVAL}.`;

function verbFor(losses: readonly Loss[]): string {
  if (losses.every(({ how }) => how === 'overwritten')) return 'overwrites most of';
  return losses.every(({ how }) => how === 'emptied') ? 'empties' : 'removes';
}

function ownersOf(losses: readonly Loss[], evidence: Evidence): string[] {
  const stakes = losses.map((loss) => evidence.stake(loss));
  return unique(stakes.flatMap(({ owners, others }) => (others.length > 0 ? others : owners))).sort();
}

function observe(judgements: Judgement[], evidence: Evidence, fix: (loss: Loss) => string): Observation[] {
  const ranked = REASONS.flatMap((reason) => judgements.filter((judgement) => judgement.reason === reason));
  const [first] = ranked;
  if (!first || first.verdict.severity === 'silent') return [];
  const { scene } = evidence;
  const losses = ranked.map(({ loss }) => loss);
  const paths = losses.map(({ path }) => path);
  const owners = ownersOf(losses, evidence);
  const sets = evidence.know(setsAgainst, first.loss.area).map(({ path }) => path);
  const setBy = owners.length > 0 ? ` (set by ${listed(owners, 100)})` : '';
  const whileSetting = sets.length > 0 ? ` while setting ${scene.named(sets, 100)}` : '';
  return [
    {
      severity: first.verdict.severity,
      reason: first.reason.name,
      urgent: first.reason.urgent,
      paths,
      owners,
      losses,
      message:
        `${scene.who} ${verbFor(losses)} ${scene.named(paths)}${setBy}${whileSetting}. ${first.verdict.why}`.trim(),
      hint: `${fix(first.loss)} ${IF_MEANT}`,
    },
  ];
}

/** The rule for the losses in one area: one observation for its errors, and one for its warnings. */
export function lossRule(area: Area, fix: (loss: Loss) => string): Rule {
  return {
    id: RULE_OF[area],
    timing: 'current',
    inspect(scene) {
      const losses = scene.effects.losses.filter((loss) => loss.area === area);
      if (losses.length === 0) return [];
      const evidence = new Evidence(scene);
      const judgements = losses.map((loss) => judge(loss, evidence));
      return (['error', 'warning'] as const).flatMap((severity) =>
        observe(
          judgements.filter(({ verdict }) => verdict.severity === severity),
          evidence,
          fix,
        ),
      );
    },
  };
}
