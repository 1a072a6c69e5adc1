import type { StoredFinding } from '../findings/finding.js';
import { updateOf } from '../findings/finding.js';
import { intendedResponse } from '../guard/response.js';
import { IN_TEARDOWN } from '../loss/judge.js';
import type { Policy } from '../policy/policy.js';
import { isFact, isLossRule, type Mode, RULE_IDS } from '../policy/vocabulary.js';
import { type FindingPath, findingPaths, harmOf, isProtected, narrowedTo, pathsNotAllowed } from './recorded.js';

/** Counts of findings. */
export interface PolicyEffects {
  read: number;
  silenced: number;
  /** Some of their paths are allowed. */
  narrowed: number;
  /** To errors, by a `protect` entry. */
  raised: number;
  /** In the modes that the policy itself sets. */
  denied: number;
  repaired: number;
  /** They lack what it takes to judge them again, and keep their severity. */
  unsure: number;
  readonly cannotTell: string;
}

type Effect = Exclude<keyof PolicyEffects, 'cannotTell'>;

const CANNOT_TELL =
  'Findings cannot tell of losses that were silent, which a new protect entry or a dropped allow entry may turn into ' +
  'errors; of other thresholds, managers, markers or fields; of whether a warning came during a deletion, when it ' +
  'never blocks; or of what a controller does once it is denied. patchguard replay judges recorded writes in full.';

/** The doubt that the guard has about what is left of a signature, once some of its paths are allowed. */
function doubtAbout({ bug, rule }: StoredFinding, left: readonly FindingPath[]): string | undefined {
  const isStatusList = rule === 'status-drop' && Array.isArray(left[0]?.value);
  if (bug === 'assigned-whole' && left.length === 1 && !isStatusList) return 'one-thing';
  return bug === 'old-types' && left.every(({ value }) => value === true) ? 'flag' : undefined;
}

/** Judges recorded findings again under another policy. */
export class Preview {
  readonly effects: PolicyEffects = {
    ...{ read: 0, silenced: 0, narrowed: 0, raised: 0, denied: 0, repaired: 0, unsure: 0 },
    cannotTell: CANNOT_TELL,
  };
  private readonly policy: Policy;

  constructor(policy: Policy) {
    this.policy = policy;
  }

  /** Undefined where the policy silences it. `action` stays what really became of the write. */
  judge(recorded: StoredFinding, isFirstLine: boolean): StoredFinding | undefined {
    const note = (effect: Effect): undefined => {
      this.effects[effect] += Number(isFirstLine);
    };
    note('read');
    const rule = RULE_IDS.find((id) => id === recorded.rule);
    const parts = findingPaths(recorded);
    const left = pathsNotAllowed(this.policy, recorded, parts);
    if (!left) return note('silenced');
    if (!rule) return recorded;

    const { manager, reason, severity, omittedPaths, withheld } = recorded;
    const update = updateOf(recorded);
    const isLoss = isLossRule(rule);
    const isNarrowed = left.length < parts.length;
    // Findings of 0.1.0 have only their message to tell.
    const inTeardown = recorded.doubt === 'teardown' || recorded.message.endsWith(IN_TEARDOWN);
    let finding = isNarrowed ? narrowedTo(recorded, left, parts) : recorded;
    if (isNarrowed) note('narrowed');
    if (isLoss) {
      const protections =
        rule === 'deletion'
          ? [reason !== 'declared' && this.policy.protectsFromDeletion(update)]
          : left.map((part) => {
              const harm = harmOf(recorded, part);
              return harm
                ? isProtected(
                    this.policy.protectedPaths(update, () => manager, harm),
                    part,
                    harm,
                  )
                : false;
            });
      const mayRise = (severity !== 'error' || !isFact(reason)) && !inTeardown;
      const doubt = isNarrowed && severity === 'error' && !omittedPaths ? doubtAbout(recorded, left) : undefined;
      if (protections.includes(true)) {
        if (mayRise && severity !== 'error') note('raised');
        if (mayRise) finding = { ...finding, severity: 'error', reason: 'protected' };
      } else if (doubt) finding = { ...finding, severity: 'warning', reason: 'doubtful', doubt, bug: undefined };
      else {
        const restsOnAll = isNarrowed && severity === 'error' && !recorded.bug;
        const lacksValue = mayRise && severity !== 'error' && protections.includes(undefined);
        if (omittedPaths || reason === 'protected' || restsOnAll || lacksValue) note('unsure');
      }
    }
    const behaviour = this.policy.behaviourFor(update);
    const seen = { severity: finding.severity, reason: finding.reason, losses: isLoss ? [] : undefined };
    const evidence = { roles: { inTeardown, writerIsPerson: false } };
    const responseIn = (mode: Mode) => intendedResponse(rule, seen, { ...behaviour, mode }, { evidence });
    const response = responseIn(behaviour.mode);
    const isOutOfReach = withheld === 'embedded' || withheld === 'unserved';
    if (response === 'deny' || response === 'repair') note(response === 'deny' || isOutOfReach ? 'denied' : 'repaired');
    return { ...finding, wouldDeny: responseIn('enforce') === 'deny' };
  }
}
