import { hash } from '../fields/hash.js';
import { blamed, caseIdentity } from '../findings/case-id.js';
import type { StoredFinding } from '../findings/finding.js';
import { hasLanded, objectLabel, updateOf } from '../findings/finding.js';
import type { Policy } from '../policy/policy.js';
import { isLossRule } from '../policy/vocabulary.js';
import { cached } from '../text/collections.js';
import { Case, worstCaseFirst } from './case.js';
import type { PathState } from './case-paths.js';
import { type Amounts, Counting } from './counting.js';
import type { Preview } from './preview.js';
import { findingPaths, harmOf, isProtected, pathsNotAllowed } from './recorded.js';

/** One line of a log or record of the store, as it was counted. */
export interface Counted {
  readonly finding: StoredFinding;
  readonly amounts: Amounts;
  readonly within: Case;
  /** The most pressing of its paths' states. */
  readonly state: PathState;
  /** It took away something that is now protected. */
  readonly isProtectedLoss: boolean;
}

export interface CaseOptions {
  readonly preview?: Preview;
  /** With none, no case is blocking. */
  readonly now?: number;
  /** Lost values are large, so a case's sample keeps them only where they will be shown. */
  keepsValuesOf?(caseId: string): boolean;
}

const BLOCKING_MS = 10 * 60_000;
/** For an object, info that nothing answers outranks what is answered, since breadth may open it. */
const OBJECT_STATES: readonly PathState[] = ['allowed', 'protected', 'expected', 'open'];
const mostPressing = (states: readonly PathState[]): PathState =>
  OBJECT_STATES.findLast((each) => states.includes(each)) ?? 'allowed';
const MAX_CASES = 50_000;
/** Stands for the users of all cases past the bound. */
export const OTHER_USERS = '(other users)';

const keyOf = (finding: StoredFinding): number => hash(...caseIdentity(finding));

/** Findings grouped and counted, once, for every view. The policy says which of them are answered. */
export class Cases {
  readonly counting = new Counting();
  private readonly policy: Policy;
  private readonly options: CaseOptions;
  /** By a hash of what their ids are made from, which is far quicker to work out than an id. */
  private readonly byKey = new Map<number, Case>();
  private readonly objects = new Map<number, PathState>();

  constructor(policy: Policy, options: CaseOptions = {}) {
    this.policy = policy;
    this.options = options;
  }

  get(id: string): Case | undefined {
    return [...this.byKey.values()].find((found) => found.id === id);
  }

  /** The worst first. */
  all(): Case[] {
    return [...this.byKey.values()].sort(worstCaseFirst);
  }

  /** Undefined where the preview's policy silences it, or it only notes for `restore` that a loss is over. */
  add(recorded: StoredFinding): Counted | undefined {
    const { preview, keepsValuesOf, now } = this.options;
    if (recorded.rule === 'written-back' && ['restored', 'set-again'].includes(recorded.reason)) return undefined;
    const judged = preview ? preview.judge(recorded, !this.counting.has(recorded)) : recorded;
    if (!judged) {
      this.counting.passOver(recorded);
      return undefined;
    }
    const amounts = this.counting.add(judged);
    let finding = blamed(judged);
    if (this.byKey.size >= MAX_CASES && !this.byKey.has(keyOf(finding))) finding = { ...finding, user: OTHER_USERS };
    const within = cached(this.byKey, keyOf(finding), () => new Case(finding, keepsValuesOf));

    const object = hash(within.id, finding.cluster ?? '', objectLabel(finding.object));
    const states = this.addPaths(within, finding, object);
    const state = mostPressing(states);
    const before = this.objects.get(object);
    const after = before ? mostPressing([before, state]) : state;
    if (before) within.objectsBy[before]--;
    within.objectsBy[after]++;
    if (after !== before) this.objects.set(object, after);

    const time = Date.parse(finding.time);
    // What has an owner goes with it, by the hundred.
    if (state === 'expected' && isLossRule(finding.rule) && finding.reason !== 'owned')
      within.breadth.add(object, time);
    within.paths.isBroad = within.breadth.isBroad;
    // The other findings of a denied write are not what stops it.
    within.isBlocking ||=
      finding.action === 'denied' &&
      finding.wouldDeny &&
      state !== 'allowed' &&
      time > (now ?? Number.NaN) - BLOCKING_MS;
    const isProtectedLoss = states.includes('protected') && hasLanded(finding);
    within.isUnrestored ||= isProtectedLoss;
    within.add(finding, time, amounts, state === 'open');
    return { finding, amounts, within, state, isProtectedLoss };
  }

  /** Returns the state of each path, and of the finding whole where its paths do not tell all. */
  private addPaths({ paths }: Case, finding: StoredFinding, object: number): PathState[] {
    const { policy } = this;
    const { rule, reason, severity, omittedPaths } = finding;
    const update = updateOf(finding);
    const unanswered = severity === 'info' ? 'expected' : 'open';
    const parts = rule === 'deletion' ? [] : findingPaths(finding);
    const left = severity === 'info' && !isLossRule(rule) ? parts : pathsNotAllowed(policy, finding, parts, update);
    if (rule === 'deletion') {
      if (!left || reason === 'declared') return ['allowed'];
      const isKept = reason === 'after-denial' || policy.protectsFromDeletion(update, 'for this user');
      return [isKept ? 'protected' : unanswered];
    }
    const states = parts.map((part): PathState => {
      const harm = harmOf(finding, part);
      const isKept = harm && isProtected(policy.protectedFromUser(update, harm), part, harm);
      const state = !left?.includes(part) ? 'allowed' : isKept ? 'protected' : unanswered;
      paths.add(part, object, state, harm);
      return state;
    });
    if (parts.length > 0 && !omittedPaths) return states;
    if (severity !== 'info') paths.isComplete = false;
    return [...states, left ? unanswered : 'allowed'];
  }
}
