import type { Json } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import { parsePathList } from '../fields/path-parser.js';
import { lostValuesOf } from '../findings/lost-values.js';
import { intendedResponse } from '../guard/response.js';
import type { StoredFinding } from '../input/findings-file.js';
import { holdsProtected } from '../loss/effects.js';
import { IN_TEARDOWN } from '../loss/judge.js';
import type { PathPatterns } from '../policy/patterns.js';
import type { Policy } from '../policy/policy.js';
import { isLossRule, type Mode, RULE_IDS } from '../policy/vocabulary.js';
import { splitApiVersion } from '../shape/api-version.js';
import type { Update } from '../write/update.js';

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

/** As much of the write as a policy's selectors look at. */
function updateOf({
  object: { apiVersion, kind, namespace, name },
  subresource,
  user,
  manager,
}: StoredFinding): Update {
  const unknown = { before: {}, after: {}, resource: '', dryRun: false };
  return {
    ...unknown,
    ...splitApiVersion(apiVersion),
    kind,
    namespace,
    name,
    subresource,
    user,
    fieldManager: manager,
  };
}

interface Part {
  readonly text: string;
  readonly path: Path;
  readonly value: Json | undefined;
}

function partsOf(finding: StoredFinding): Part[] {
  return lostValuesOf(finding).map(({ text, restoration }) => ({
    text,
    path: parsePathList(text)[0] ?? [],
    value: restoration?.value,
  }));
}

/** Undefined where that depends on a value which the finding lacks. */
function isProtected(patterns: PathPatterns, { path, value }: Part): boolean | undefined {
  const there = path.reduce((partway, step) => partway.after(step), patterns);
  if (value !== undefined) return holdsProtected(there, value);
  return there.matched || (there.exhausted ? false : undefined);
}

function narrowedTo(finding: StoredFinding, kept: readonly Part[], all: readonly Part[]): StoredFinding {
  const holds = (parts: readonly Part[], value: Json): boolean => parts.some((part) => part.value === value);
  const paths = kept.map(({ text }) => text);
  return {
    ...finding,
    paths,
    restore: finding.restore?.filter(
      (step) => !('value' in step) || holds(kept, step.value) || !holds(all, step.value),
    ),
    masked: finding.masked?.filter(({ path }) => paths.includes(path)),
  };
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
  judge(recorded: StoredFinding): StoredFinding | undefined {
    const note = (effect: Effect): undefined => {
      this.effects[effect]++;
    };
    note('read');
    const rule = RULE_IDS.find((id) => id === recorded.rule);
    if (!rule) return recorded;
    const { manager, reason, omittedPaths, withheld } = recorded;
    const [update, isLoss, parts] = [updateOf(recorded), isLossRule(rule), partsOf(recorded)];
    const behaviour = this.policy.behaviourFor(update);
    const allows = this.policy.allows(rule, update, () => manager);
    const open = isLoss ? parts.filter((part) => !allows([part])) : parts;
    const isCovered = isLoss ? parts.length > 0 && open.length === 0 : allows(parts);
    if (behaviour.rules[rule] === 'off' || allows([]) || (isCovered && !omittedPaths)) return note('silenced');

    let finding = recorded;
    if (open.length < parts.length) {
      note('narrowed');
      finding = narrowedTo(recorded, open, parts);
    }
    const inTeardown = recorded.message.endsWith(IN_TEARDOWN);
    if (isLoss) {
      const patterns = this.policy.protectedPaths(update, () => manager);
      const protections = open.map((part) => isProtected(patterns, part));
      const mayRise = recorded.severity !== 'error' && !inTeardown && reason !== 'repointed';
      if (protections.includes(true)) {
        if (mayRise) note('raised');
        if (mayRise) finding = { ...finding, severity: 'error', reason: 'protected' };
      } else if (omittedPaths || reason === 'protected' || (mayRise && protections.includes(undefined))) note('unsure');
    }
    const seen = { severity: finding.severity, losses: isLoss ? [] : undefined };
    const evidence = { roles: { inTeardown, writerIsPerson: false } };
    const responseIn = (mode: Mode) => intendedResponse(rule, seen, { ...behaviour, mode }, { evidence });
    const response = responseIn(behaviour.mode);
    const isOutOfReach = withheld === 'embedded' || withheld === 'unserved';
    if (response === 'deny' || response === 'repair') note(response === 'deny' || isOutOfReach ? 'denied' : 'repaired');
    return { ...finding, wouldDeny: responseIn('enforce') === 'deny' };
  }
}
