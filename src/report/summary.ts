import { hash } from '../fields/hash.js';
import { writeOf } from '../findings/finding.js';
import type { StoredFinding } from '../input/findings-file.js';
import { SEVERITIES, type Severity } from '../policy/vocabulary.js';
import { counted } from '../text/phrases.js';
import { objectLabel } from './loss-diff.js';
import { type Ranked, Rankings } from './rankings.js';

export interface RuleCount {
  readonly rule: string;
  readonly severity: Severity;
  count: number;
  wouldDeny: number;
  /** The hint of most of these findings, if one has a majority. */
  fix: string;
}

export interface Counts extends Record<Severity, number> {
  readonly findings: number;
  /** Writes, each of which may have several findings. */
  readonly wouldDeny: number;
}

export interface ControllerReport extends Counts {
  readonly user: string;
  readonly managers: readonly string[];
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
  /** Worst first. */
  readonly controllers: readonly ControllerReport[];
}

interface Controller {
  readonly managers: string[];
  readonly rules: RuleCount[];
  wouldDeny: number;
}

const MAX_CONTROLLERS = 20_000;
const MAX_MANAGERS = 8;
const OTHER_USERS = '(other users)';

function countsOf(controllers: readonly Controller[]): Counts {
  const counts = { findings: 0, error: 0, warning: 0, info: 0, wouldDeny: 0 };
  for (const { rules, wouldDeny } of controllers) {
    counts.wouldDeny += wouldDeny;
    for (const { severity, count } of rules) {
      counts.findings += count;
      counts[severity] += count;
    }
  }
  return counts;
}

const worstRuleFirst = (a: RuleCount, b: RuleCount): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.count - a.count || a.rule.localeCompare(b.rule);
const worstFirst = (a: ControllerReport, b: ControllerReport): number =>
  b.wouldDeny - a.wouldDeny ||
  b.error - a.error ||
  b.warning - a.warning ||
  b.info - a.info ||
  (a.user < b.user ? -1 : 1);

/** Adds findings up by controller. A controller is a user: field managers' names are shared too widely. */
export class Summary {
  private readonly controllers = new Map<string, Controller>();
  private readonly objects = new Rankings<Controller>();
  private readonly paths = new Rankings<Controller>();
  private readonly hints = new Map<string, string>();
  private readonly leads = new Map<RuleCount, number>();
  private readonly deniedWrites = new Set<number>();
  private from = Number.POSITIVE_INFINITY;
  private to = Number.NEGATIVE_INFINITY;

  /** Returns the line of the report that the finding was counted in. */
  add(finding: StoredFinding): RuleCount {
    const { rule, severity, manager } = finding;
    const controller = this.controller(finding.user);
    if (manager && controller.managers.length < MAX_MANAGERS && !controller.managers.includes(manager))
      controller.managers.push(manager);
    let counts = controller.rules.find((each) => each.rule === rule && each.severity === severity);
    if (!counts) {
      counts = { rule, severity, count: 0, wouldDeny: 0, fix: '' };
      controller.rules.push(counts);
    }
    counts.count++;
    this.voteForFix(counts, finding.hint);
    if (finding.wouldDeny) {
      counts.wouldDeny++;
      this.countDeniedWrite(finding);
    }
    this.objects.add(controller, objectLabel(finding.object), severity === 'error');
    for (const path of finding.paths) this.paths.add(controller, path, severity === 'error');
    const time = Date.parse(finding.time);
    [this.from, this.to] = [Math.min(this.from, time), Math.max(this.to, time)];
    return counts;
  }

  report(input: Pick<Report, 'duplicates' | 'unreadable'>): Report {
    const controllers = [...this.controllers].map(([user, controller]) => ({
      user,
      managers: controller.managers.toSorted(),
      ...countsOf([controller]),
      rules: controller.rules.toSorted(worstRuleFirst),
      objects: this.objects.worst(controller),
      paths: this.paths.worst(controller),
    }));
    const iso = (time: number): string | undefined =>
      Number.isFinite(time) ? new Date(time).toISOString() : undefined;
    return {
      ...countsOf([...this.controllers.values()]),
      from: iso(this.from),
      to: iso(this.to),
      ...input,
      approximate: this.objects.approximate || this.paths.approximate,
      controllers: controllers.sort(worstFirst),
    };
  }

  countDeniedWrite(finding: StoredFinding): void {
    const write = hash(writeOf(finding));
    if (!this.deniedWrites.has(write)) this.controller(finding.user).wouldDeny++;
    this.deniedWrites.add(write);
  }

  /** Boyer and Moore's majority vote, which needs one counter. */
  private voteForFix(counts: RuleCount, hint: string): void {
    const lead = this.leads.get(counts) ?? 0;
    if (lead === 0) {
      // Thousands of controllers share a dozen hints, and can share the strings too.
      counts.fix = this.hints.get(hint) ?? hint;
      this.hints.set(hint, counts.fix);
    }
    this.leads.set(counts, lead + (hint === counts.fix ? 1 : -1));
  }

  private controller(user: string): Controller {
    const name = this.controllers.has(user) || this.controllers.size < MAX_CONTROLLERS ? user : OTHER_USERS;
    const controller = this.controllers.get(name) ?? { managers: [], rules: [], wouldDeny: 0 };
    this.controllers.set(name, controller);
    return controller;
  }
}

/** People get the worst controllers, and the JSON output has all. */
export const CONTROLLERS_SHOWN = 50;

/** The sentences that open a report in any format. */
export function overview(report: Report): string[] {
  const { findings, controllers, from, to, wouldDeny, duplicates, unreadable, approximate } = report;
  return [
    findings > 0
      ? `${counted(findings, 'finding')} from ${counted(controllers.length, 'controller')}, ${from} to ${to}.`
      : 'No findings.',
    findings > 0 && `Enforce mode would deny ${wouldDeny > 0 ? counted(wouldDeny, 'write') : 'nothing'}.`,
    duplicates > 0 && `${counted(duplicates, 'duplicate')} merged by id.`,
    unreadable > 0 && `${counted(unreadable, 'record')} could not be read.`,
    approximate && 'Counts of objects and paths are lower bounds.',
    controllers.length > CONTROLLERS_SHOWN &&
      `The worst ${CONTROLLERS_SHOWN} controllers follow; --output json has all.`,
  ].filter((sentence) => typeof sentence === 'string');
}
