import { objectLabel } from '../findings/finding.js';
import { isLossRule, SEVERITIES, type Severity } from '../policy/vocabulary.js';
import { groupBy, unique } from '../text/collections.js';
import type { Case } from './case.js';
import { type CaseView, viewOf } from './case-view.js';
import type { Cases, Counted } from './cases.js';
import type { CommandLines } from './command-lines.js';
import { addAmounts, noAmounts, type Outcomes } from './counting.js';
import type { PolicyEffects } from './preview.js';
import { type Ranked, Rankings } from './rankings.js';
import { type WriteBack, WriteBacks } from './write-backs.js';

export interface RuleCount {
  readonly rule: string;
  readonly severity: Severity;
  readonly count: number;
  /** What those findings stand for, with their repeats and the writes of loops, bursts and sums. */
  readonly writes: number;
  readonly wouldDeny: number;
  readonly wouldAlsoDeny: number;
  /** Of the latest finding. */
  readonly id: string;
  readonly time: string;
  readonly fix: string;
  /** For a loss, the command that shows how to put that finding's values back. */
  readonly restore?: string;
}

export interface Counts extends Record<Severity, number>, Readonly<Outcomes> {
  readonly findings: number;
  /** Writes, each of which may have several findings. */
  readonly wouldDeny: number;
}

export interface ControllerReport extends Counts {
  readonly user: string;
  readonly managers: readonly string[];
  /** How many of the values that it lost came back. */
  readonly writtenBack: number;
  readonly rules: readonly RuleCount[];
  readonly objects: readonly Ranked[];
  readonly paths: readonly Ranked[];
}

/** The shape of `report --output json`. */
export interface Report extends Counts {
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly duplicates: number;
  readonly unreadable: number;
  /** The counts of objects and paths are lower bounds. */
  readonly approximate: boolean;
  /** The lost values that came back, and whether there was room to look for all of them. */
  readonly writeBacks: readonly WriteBack[];
  readonly writeBacksComplete: boolean;
  /** With --policy, which all other counts then follow. */
  readonly policy?: PolicyEffects;
  /** Both have the worst first. */
  readonly cases: readonly CaseView[];
  readonly controllers: readonly ControllerReport[];
}

function countsOf(cases: readonly Case[]): Counts {
  const levels = cases.flatMap((found) => found.levels);
  const sum = levels.reduce(addAmounts, noAmounts());
  const bySeverity = { error: 0, warning: 0, info: 0 };
  for (const { severity, findings } of levels) bySeverity[severity] += findings;
  return {
    findings: sum.findings,
    ...bySeverity,
    wouldDeny: sum.allWouldDeny,
    wouldAlsoDeny: sum.allWouldAlsoDeny,
    denied: sum.allDenied,
    repaired: sum.allRepaired,
  };
}

function rulesOf(cases: readonly Case[], lines: CommandLines): RuleCount[] {
  const levels = cases.flatMap(({ rule, levels }) => levels.map((level) => ({ ...level, rule })));
  return [...groupBy(levels, ({ rule, severity }) => `${rule} ${severity}`).values()].map((alike) => {
    const { rule, severity, id, time, hint } = alike.reduce((a, b) => (b.at > a.at ? b : a));
    const { findings, writes, wouldDeny, wouldAlsoDeny } = alike.reduce(addAmounts, noAmounts());
    const restore = isLossRule(rule) ? lines.restore(id) : undefined;
    return { rule, severity, count: findings, writes, wouldDeny, wouldAlsoDeny, id, time, fix: hint, restore };
  });
}

const worstRuleFirst = (a: RuleCount, b: RuleCount): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.count - a.count || a.rule.localeCompare(b.rule);
const worstFirst = (a: ControllerReport, b: ControllerReport): number =>
  b.wouldDeny - a.wouldDeny ||
  b.error - a.error ||
  b.warning - a.warning ||
  b.info - a.info ||
  (a.user < b.user ? -1 : 1);

/** Adds cases up by controller. A controller is a user: field managers' names are shared too widely. */
export class Summary {
  readonly writeBacks = new WriteBacks();
  private readonly objects = new Rankings<string>();
  private readonly paths = new Rankings<string>();

  add({ finding: { user, object, severity, id, paths }, amounts }: Counted): void {
    if (amounts.findings === 0) return;
    this.objects.add(user, objectLabel(object), severity === 'error', id);
    for (const path of paths) this.paths.add(user, path, severity === 'error');
  }

  report(cases: Cases, lines: CommandLines, input: Pick<Report, 'unreadable' | 'policy'>): Report {
    const all = cases.all();
    const writeBacks = this.writeBacks.all();
    const writtenBack = groupBy(writeBacks, ({ user }) => user);
    const controllers = [...groupBy(all, ({ user }) => user)].map(([user, own]) => ({
      user,
      managers: unique(own.flatMap(({ few }) => few.managers)).sort(),
      writtenBack: writtenBack.get(user)?.length ?? 0,
      ...countsOf(own),
      rules: rulesOf(own, lines).sort(worstRuleFirst),
      objects: this.objects.worst(user),
      paths: this.paths.worst(user),
    }));
    const extreme = (times: number[], pick: (a: number, b: number) => number): string | undefined =>
      times.length > 0 ? new Date(times.reduce((a, b) => pick(a, b))).toISOString() : undefined;
    return {
      ...countsOf(all),
      from: extreme(
        all.map(({ first }) => first),
        Math.min,
      ),
      to: extreme(
        all.map(({ last }) => last),
        Math.max,
      ),
      duplicates: cases.counting.duplicates,
      ...input,
      writeBacks,
      writeBacksComplete: this.writeBacks.isComplete,
      approximate: this.objects.approximate || this.paths.approximate,
      cases: all.map((each) => viewOf(each, lines)),
      controllers: controllers.sort(worstFirst),
    };
  }
}
