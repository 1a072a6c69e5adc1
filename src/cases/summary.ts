import { hash } from '../fields/hash.js';
import { objectLabel, writeOf } from '../findings/finding.js';
import type { StoredFinding } from '../input/findings-file.js';
import { isLossRule, SEVERITIES, type Severity } from '../policy/vocabulary.js';
import { restoreCommand } from '../restore/restore-command.js';
import type { PolicyEffects } from './preview.js';
import { type Ranked, Rankings } from './rankings.js';
import { firstTimeOf, writesOf } from './repeats.js';
import type { WriteBack } from './write-backs.js';

export interface RuleCount {
  readonly rule: string;
  readonly severity: Severity;
  count: number;
  /** What those findings stand for, with the repeats of stored records and of summed-up conflicts. */
  writes: number;
  wouldDeny: number;
  /** Of the latest finding. */
  id: string;
  time: string;
  /** For a loss, the command that shows how to put that finding's values back. */
  restore?: string;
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
  Math.sign(b.writtenBack) - Math.sign(a.writtenBack) ||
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

  /** `source` is the start of the finding's restore command. */
  add(finding: StoredFinding, source: string): void {
    const { rule, severity, manager, id } = finding;
    const time = Date.parse(finding.time);
    const controller = this.controller(finding.user);
    if (manager && controller.managers.length < MAX_MANAGERS && !controller.managers.includes(manager))
      controller.managers.push(manager);
    let counts = controller.rules.find((each) => each.rule === rule && each.severity === severity);
    if (!counts) {
      counts = { rule, severity, count: 0, writes: 0, wouldDeny: 0, id, time: finding.time, fix: '' };
      controller.rules.push(counts);
    }
    counts.count++;
    counts.writes += writesOf(finding);
    if (time >= Date.parse(counts.time)) {
      [counts.id, counts.time] = [id, finding.time];
      if (isLossRule(rule)) counts.restore = restoreCommand(source, id);
    }
    this.voteForFix(counts, finding.hint);
    if (finding.wouldDeny) this.countDenial(finding);
    this.objects.add(controller, objectLabel(finding.object), severity === 'error', id);
    for (const path of finding.paths) this.paths.add(controller, path, severity === 'error');
    [this.from, this.to] = [Math.min(this.from, firstTimeOf(finding)), Math.max(this.to, time)];
  }

  report(input: Pick<Report, 'duplicates' | 'unreadable' | 'writeBacks' | 'writeBacksComplete' | 'policy'>): Report {
    const writtenBack = new Map<string, number>();
    for (const { user } of input.writeBacks) writtenBack.set(user, (writtenBack.get(user) ?? 0) + 1);
    const controllers = [...this.controllers].map(([user, controller]) => ({
      user,
      managers: controller.managers.toSorted(),
      writtenBack: writtenBack.get(user) ?? 0,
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

  /** Also for a finding that was added as harmless, and whose write was denied after all. */
  countDenial(finding: StoredFinding): void {
    const controller = this.controller(finding.user);
    const counts = controller.rules.find(
      ({ rule, severity }) => rule === finding.rule && severity === finding.severity,
    );
    if (counts) counts.wouldDeny++;
    const write = hash(writeOf(finding));
    if (!this.deniedWrites.has(write)) controller.wouldDeny++;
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
