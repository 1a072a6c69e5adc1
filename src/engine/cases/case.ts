import { caseIdOf } from '../findings/case-id.js';
import type { StoredFinding } from '../findings/finding.js';
import { hasLanded, type ObjectReference, objectLabel } from '../findings/finding.js';
import { isLossRule, SEVERITIES, type Severity } from '../policy/vocabulary.js';
import { splitApiVersion } from '../shape/api-version.js';
import { Breadth } from './breadth.js';
import type { PathState } from './case-paths.js';
import { CasePaths } from './case-paths.js';
import { type Amounts, addAmounts, firstTimeOf, noAmounts } from './counting.js';

/** A case's findings of one severity, with the id, time and hint of the latest. */
export interface Level extends Amounts, Pick<StoredFinding, 'id' | 'time' | 'hint' | 'severity'> {
  at: number;
}

/** The most pressing first. docs/cases.md says when a case is in each. */
export const STATES = ['blocking', 'open', 'lost', 'settled'] as const;
export type CaseState = (typeof STATES)[number];

const FEW = 10;
const MANY_DENIALS = 100;
const MAX_CLUSTERS = 1000;
const rankOf = (severity: Severity): number => SEVERITIES.length - SEVERITIES.indexOf(severity);

/** Keeps the first few by name, so that the order of reading makes no difference. */
function keepFew<Item>(items: Item[], added: Item | undefined, nameOf: (item: Item) => string = String): void {
  if (!added) return;
  const name = nameOf(added);
  const after = items.findLastIndex((item) => nameOf(item) <= name);
  const before = items[after];
  if (after === FEW - 1 || (before && nameOf(before) === name)) return;
  items.splice(after + 1, 0, added);
  items.splice(FEW);
}

/** Above zero where `a` ranks higher, by the first number in which they differ. */
const compare = (a: readonly number[], b: readonly number[]): number =>
  a.map((part, at) => part - (b[at] ?? 0)).find(Boolean) ?? 0;

function withoutValues(finding: StoredFinding): StoredFinding {
  const { restore, masked, replacedBy, ownership, order, exact, earlier, ...rest } = finding;
  return rest;
}

/** All that one user did to one kind under one rule. */
export class Case {
  readonly id: string;
  readonly user: string;
  readonly group: string;
  readonly kind: string;
  readonly rule: string;
  readonly paths = new CasePaths();
  readonly levels: Level[] = [];
  /** Up to ten of each. */
  readonly few = { owners: [] as string[], managers: [] as string[], objects: [] as ObjectReference[] };
  readonly clusters = new Set<string>();
  readonly breadth = new Breadth();
  /** How many of its objects have a worst finding of each state. */
  readonly objectsBy: Record<PathState, number> = { expected: 0, allowed: 0, protected: 0, open: 0 };
  /** A write was denied lately, and would be again. */
  isBlocking = false;
  /** A write that is now protected against took values away, and nothing has shown that they are back. */
  isUnrestored = false;
  /** Some write took values away. */
  hasLostValues = false;
  first = Number.POSITIVE_INFINITY;
  last = Number.NEGATIVE_INFINITY;
  /** The finding that shows it best: an open one, the worst, one that landed, the latest. */
  sample: StoredFinding;
  private readonly keepsValues: boolean;
  private sampleRank: readonly number[] = [];

  constructor(finding: StoredFinding, keepsValuesOf?: (caseId: string) => boolean) {
    this.id = caseIdOf(finding);
    this.keepsValues = keepsValuesOf?.(this.id) ?? false;
    this.user = finding.user;
    this.group = splitApiVersion(finding.object.apiVersion).group;
    this.kind = finding.object.kind;
    this.rule = finding.rule;
    this.sample = finding;
  }

  get objects(): number {
    return Object.values(this.objectsBy).reduce((sum, count) => sum + count);
  }

  get openObjects(): number {
    return this.objectsBy.open + (this.breadth.isBroad ? this.objectsBy.expected : 0);
  }

  /** No entry of the policy answers a warning or an error of it, or info that is spread wide. */
  get isOpen(): boolean {
    return this.openObjects > 0;
  }

  get state(): CaseState {
    if (this.isBlocking) return 'blocking';
    if (this.isOpen) return 'open';
    return this.isUnrestored ? 'lost' : 'settled';
  }

  get severity(): Severity {
    return this.sample.severity;
  }

  get amounts(): Amounts {
    return this.levels.reduce(addAmounts, noAmounts());
  }

  /** `at` is the finding's time. */
  add(finding: StoredFinding, at: number, amounts: Amounts, isOpen: boolean): void {
    const { id, time, hint, severity } = finding;
    const level = this.levels.find((each) => each.severity === severity) ?? {
      ...noAmounts(),
      id,
      time,
      at,
      hint,
      severity,
    };
    if (!this.levels.includes(level)) this.levels.push(level);
    if (at >= level.at) Object.assign(level, { id, time, at, hint });
    addAmounts(level, amounts);

    const rank = [Number(isOpen), rankOf(severity), Number(hasLanded(finding)), at];
    // A write that was let through at one hook may have been denied at the next.
    const isAmended = id === this.sample.id && finding.action === 'denied';
    if (isAmended || compare(rank, this.sampleRank) > 0) {
      this.sample = this.keepsValues ? finding : withoutValues(finding);
      this.sampleRank = rank;
    }
    this.first = Math.min(this.first, firstTimeOf(finding, at));
    this.last = Math.max(this.last, at);
    this.hasLostValues ||= isLossRule(this.rule) && hasLanded(finding);
    for (const owner of finding.owners) keepFew(this.few.owners, owner);
    if (finding.cluster && this.clusters.size < MAX_CLUSTERS) this.clusters.add(finding.cluster);
    keepFew(this.few.managers, finding.manager);
    if (isOpen && this.objectsBy.open === 1) this.few.objects.length = 0;
    if (isOpen || this.objectsBy.open === 0) keepFew(this.few.objects, finding.object, objectLabel);
  }
}

export function worstCaseFirst(a: Case, b: Case): number {
  const rank = ({ state, severity, objects, openObjects, objectsBy, amounts }: Case): number[] => [
    Number(state === 'blocking'),
    // In a log that is read later nothing is blocking any more, but a writer that was stuck is still the news.
    amounts.denied >= MANY_DENIALS && objectsBy.allowed < objects ? amounts.denied : 0,
    -STATES.indexOf(state),
    rankOf(severity),
    Number(amounts.wouldDeny > 0),
    openObjects,
    amounts.caseWrites,
  ];
  return compare(rank(b), rank(a)) || (a.id < b.id ? -1 : 1);
}
