import type { Finding } from '../../engine/findings/finding.js';
import { Guard } from '../../engine/guard/guard.js';
import type { Verdict } from '../../engine/guard/verdict.js';
import { mergePolicies } from '../../engine/policy/merge.js';
import { validatePolicy } from '../../engine/policy/parse.js';
import { escapeGlob } from '../../engine/policy/patterns.js';
import { Policy } from '../../engine/policy/policy.js';
import type { PolicyData } from '../../engine/policy/schema.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { kindsDefinedBy, schemasOf } from '../../engine/shape/definitions.js';
import type { KindSchema } from '../../engine/shape/openapi.js';
import { unique } from '../../engine/text/collections.js';
import type { Update } from '../../engine/write/update.js';
import { Write } from '../../engine/write/write.js';
import { CleanUps } from './clean-ups.js';
import type { Call } from './traffic.js';

export const PLANT = { key: 'patchguard.io/plant', field: 'patchguardPlant', condition: 'PatchguardPlant' };

export const PLANT_PATHS = [
  ...['labels', 'annotations', 'finalizers'].map((part) => `metadata.${part}["${PLANT.key}"]`),
  `spec.${PLANT.field}`,
  `status.conditions[type=${PLANT.condition}]`,
];

/** A test ends soon after it has its result. One idle write in 5 s is a cluster's pace, and a third try is no lag. */
const SHORT = validatePolicy({
  thresholds: { 'write-loop': { writes: 5, seconds: 20 }, 'conflict-burst': { perObject: 3 } },
});

/** To protect the plants makes any loss of one a finding, whoever seems to own it. An `allow` entry still outranks that. */
function suitePolicy(given: PolicyData, groups: string[]): Policy {
  const data: PolicyData = {
    ...given,
    protect: [...given.protect, { groups, paths: PLANT_PATHS }],
    // The planted condition is a default, so the API server adds it to a status that the writer never sent.
    allow: [...given.allow, { rules: ['status-discarded'], paths: PLANT_PATHS }],
    thresholds: mergePolicies(SHORT, given).thresholds,
  };
  return new Policy(data, { dryRun: true });
}

/**
 * A fixture plays the components that the suite lacks: it sets what they would, and deletes what it has made. And how
 * often a writer that reads again loses a race depends on the machine.
 */
export function isSuitesOwn({ severity, rule, reason, bug }: Finding): boolean {
  const isRace = rule === 'conflict-burst' && bug !== 'same-copy';
  return severity === 'info' || reason === 'repointed' || reason === 'definition' || isRace;
}

/** Judges one API server of a test suite. All that it needs is in the recording, so `test` and `replay` agree. */
export class SuiteGuard {
  readonly cleanUps = new CleanUps();
  private readonly given: PolicyData;
  private readonly guard: Guard;
  private readonly kinds: KindSchema[] = [];
  /** By user, the field manager that the API server gives its writes where they name none. */
  private readonly usualManagers = new Map<string, string>();

  constructor(given: PolicyData) {
    this.given = given;
    this.guard = new Guard(suitePolicy(given, []));
  }

  review({ update, seenAt, at }: Call): Verdict {
    const isDefinition = update.kind === 'CustomResourceDefinition' && update.operation !== 'deletion';
    if (isDefinition && seenAt === 'validate') this.learn(kindsDefinedBy(update.after));
    this.cleanUps.note(update, at);
    return this.guard.review(this.withManager(update), seenAt, at);
  }

  /** A write that only removes names nobody. Whether history can tell who it is depends on a tick of the clock. */
  private withManager(update: Update): Update {
    if (update.fieldManager || update.operation === 'deletion') return update;
    const write = new Write(update, 'proposed');
    // A stale copy differs in others' fields too, which would make it look like theirs.
    const named = write.timing === 'current' ? write.writer.manager : '';
    const manager = update.operation ? write.incoming.entries[0]?.manager : named;
    if (manager) this.usualManagers.set(update.user, manager);
    return manager ? update : { ...update, fieldManager: this.usualManagers.get(update.user) ?? '' };
  }

  private learn(defined: readonly KindSchema[]): void {
    this.kinds.push(...defined);
    this.guard.schemas = schemasOf(this.kinds);
    // In a built-in kind, a plant is the operator's own copy of one.
    const groups = unique(this.kinds.map(({ apiVersion }) => escapeGlob(splitApiVersion(apiVersion).group)));
    this.guard.policy = suitePolicy(this.given, groups);
  }
}
