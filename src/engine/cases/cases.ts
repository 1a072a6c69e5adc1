import { hash } from '../fields/hash.js';
import { blamed, caseIdOf } from '../findings/case-id.js';
import type { StoredFinding } from '../findings/finding.js';
import { objectLabel, updateOf } from '../findings/finding.js';
import type { Policy } from '../policy/policy.js';
import { isLossRule } from '../policy/vocabulary.js';
import { Case, worstCaseFirst } from './case.js';
import type { PathState } from './case-paths.js';
import { type Amounts, Counting } from './counting.js';
import type { Preview } from './preview.js';
import { type FindingPath, findingPaths, isProtectable, isProtected, pathsNotAllowed } from './recorded.js';

/** One line of a log or record of the store, as it was counted. */
export interface Counted {
  readonly finding: StoredFinding;
  readonly amounts: Amounts;
  readonly within: Case;
  readonly isOpen: boolean;
}

export interface CaseOptions {
  readonly preview?: Preview;
  /** Lost values are large, so a case's sample keeps them only where they will be shown. */
  keepsValuesOf?(caseId: string): boolean;
}

const MAX_CASES = 50_000;
/** Stands for the users of all cases past the bound. */
export const OTHER_USERS = '(other users)';
const NO_VALUES = {
  restore: undefined,
  masked: undefined,
  replacedBy: undefined,
  ownership: undefined,
  exact: undefined,
};

/** Findings grouped and counted, once, for every view. The policy says which of them are answered. */
export class Cases {
  readonly counting = new Counting();
  private readonly policy: Policy;
  private readonly options: CaseOptions;
  private readonly byId = new Map<string, Case>();
  /** Whether each object of each case has an open finding. */
  private readonly objects = new Map<number, boolean>();

  constructor(policy: Policy, options: CaseOptions = {}) {
    this.policy = policy;
    this.options = options;
  }

  get(id: string): Case | undefined {
    return this.byId.get(id);
  }

  /** The worst first. */
  all(): Case[] {
    return [...this.byId.values()].sort(worstCaseFirst);
  }

  /** Undefined where the preview's policy silences it. */
  add(recorded: StoredFinding): Counted | undefined {
    const { preview, keepsValuesOf } = this.options;
    const judged = preview ? preview.judge(recorded, !this.counting.has(recorded)) : recorded;
    if (!judged) {
      this.counting.passOver(recorded);
      return undefined;
    }
    const amounts = this.counting.add(judged);
    let finding = blamed(judged);
    if (this.byId.size >= MAX_CASES && !this.byId.has(caseIdOf(finding))) finding = { ...finding, user: OTHER_USERS };
    const id = caseIdOf(finding);
    const kept = keepsValuesOf?.(id) ? finding : { ...finding, ...NO_VALUES, earlier: undefined };
    const within = this.byId.get(id) ?? new Case(kept);
    this.byId.set(id, within);

    const object = hash(id, finding.cluster ?? '', objectLabel(finding.object));
    const [isOpen, wasOpen] = [this.addPaths(within, finding, object), this.objects.get(object)];
    if (wasOpen === undefined) within.objects++;
    if (isOpen && !wasOpen) within.openObjects++;
    this.objects.set(object, isOpen || wasOpen === true);
    within.add(kept, amounts, isOpen);
    return { finding, amounts, within, isOpen };
  }

  /** Returns whether the finding is open. */
  private addPaths({ paths }: Case, finding: StoredFinding, object: number): boolean {
    const [parts, isInfo] = [findingPaths(finding), finding.severity === 'info'];
    const left = isInfo ? undefined : pathsNotAllowed(this.policy, finding, parts);
    const guarded = left && isLossRule(finding.rule) && this.policy.protectedFromUser(updateOf(finding));
    const stateOf = (part: FindingPath): PathState => {
      if (!left?.includes(part)) return isInfo ? 'expected' : 'allowed';
      return guarded && isProtectable(finding, part) && isProtected(guarded, part) ? 'protected' : 'open';
    };
    const states = parts.map(stateOf);
    for (const [at, part] of parts.entries())
      paths.add(part, object, states[at] ?? 'open', isProtectable(finding, part));
    const lacksPaths = parts.length === 0 || Boolean(finding.omittedPaths);
    if (lacksPaths && !isInfo) paths.isComplete = false;
    return left !== undefined && (lacksPaths || states.includes('open'));
  }
}
