import { caseIdOf } from '../findings/case-id.js';
import type { StoredFinding } from '../findings/finding.js';
import { hasLanded, type ObjectReference, objectLabel } from '../findings/finding.js';
import { isLossRule, SEVERITIES, type Severity } from '../policy/vocabulary.js';
import { splitApiVersion } from '../shape/api-version.js';
import { CasePaths } from './case-paths.js';
import { type Amounts, addAmounts, firstTimeOf, noAmounts } from './counting.js';

/** A case's findings of one severity, with the id, time and hint of the latest. */
export interface Level extends Amounts, Pick<StoredFinding, 'id' | 'time' | 'hint' | 'severity'> {}

const [FEW, MAX_CLUSTERS] = [10, 1000];
const rankOf = (severity: Severity): number => SEVERITIES.length - SEVERITIES.indexOf(severity);

/** Keeps the first few by name, so that the order of reading makes no difference. */
function keepFew<Item>(items: Item[], added: Item | undefined, nameOf: (item: Item) => string = String): void {
  if (!added) return;
  const name = nameOf(added);
  const after = items.findLastIndex((item) => nameOf(item) <= name);
  const before = items[after];
  if (before && nameOf(before) === name) return;
  items.splice(after + 1, 0, added);
  items.splice(FEW);
}

/** Above zero where `a` ranks higher, by the first number in which they differ. */
const compare = (a: readonly number[], b: readonly number[]): number =>
  a.map((part, at) => part - (b[at] ?? 0)).find(Boolean) ?? 0;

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
  objects = 0;
  openObjects = 0;
  /** Some write took values away. */
  hasLostValues = false;
  first = Number.POSITIVE_INFINITY;
  last = Number.NEGATIVE_INFINITY;
  /** The finding that shows it best: an open one, the worst, one that landed, the latest. */
  sample: StoredFinding;
  private sampleRank: readonly number[] = [];

  constructor(finding: StoredFinding) {
    this.id = caseIdOf(finding);
    this.user = finding.user;
    this.group = splitApiVersion(finding.object.apiVersion).group;
    this.kind = finding.object.kind;
    this.rule = finding.rule;
    this.sample = finding;
  }

  /** It has a warning or an error that no entry of the policy answers. */
  get isOpen(): boolean {
    return this.openObjects > 0;
  }

  get severity(): Severity {
    return this.sample.severity;
  }

  get amounts(): Amounts {
    return this.levels.reduce(addAmounts, noAmounts());
  }

  add(finding: StoredFinding, amounts: Amounts, isOpen: boolean): void {
    const { id, time, hint, severity } = finding;
    const at = Date.parse(time);
    const level = this.levels.find((each) => each.severity === severity) ?? {
      ...noAmounts(),
      id,
      time,
      hint,
      severity,
    };
    if (!this.levels.includes(level)) this.levels.push(level);
    if (at >= Date.parse(level.time)) Object.assign(level, { id, time, hint });
    addAmounts(level, amounts);

    const rank = [Number(isOpen), rankOf(severity), Number(hasLanded(finding)), at];
    // A write that was let through at one hook may have been denied at the next.
    const isAmended = id === this.sample.id && finding.action === 'denied';
    if (isAmended || compare(rank, this.sampleRank) > 0) [this.sample, this.sampleRank] = [finding, rank];
    [this.first, this.last] = [Math.min(this.first, firstTimeOf(finding)), Math.max(this.last, at)];
    this.hasLostValues ||= isLossRule(this.rule) && severity !== 'info' && hasLanded(finding);
    for (const owner of finding.owners) keepFew(this.few.owners, owner);
    if (finding.cluster && this.clusters.size < MAX_CLUSTERS) this.clusters.add(finding.cluster);
    keepFew(this.few.managers, finding.manager);
    if (isOpen && this.openObjects === 1) this.few.objects.length = 0;
    if (isOpen || !this.isOpen) keepFew(this.few.objects, finding.object, objectLabel);
  }
}

export function worstCaseFirst(a: Case, b: Case): number {
  const rank = ({ isOpen, severity, openObjects, amounts }: Case): number[] => [
    Number(isOpen),
    rankOf(severity),
    Number(amounts.wouldDeny > 0),
    openObjects,
    amounts.caseWrites,
  ];
  return compare(rank(b), rank(a)) || (a.id < b.id ? -1 : 1);
}
