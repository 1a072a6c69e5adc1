import { Counting } from '../../engine/cases/counting.js';
import { jsonText } from '../../engine/fields/json-text.js';
import { type Finding, objectLabel } from '../../engine/findings/finding.js';
import type { Severity } from '../../engine/policy/vocabulary.js';
import { counted } from '../../engine/text/phrases.js';
import { diffBlocks } from './explanation.js';
import { terminalMarkup } from './markup.js';
import { paint, print, SEVERITY_STYLE } from './terminal.js';

export interface VerdictFlags {
  readonly output: 'table' | 'jsonl';
  readonly failOn: 'error' | 'warning' | 'never';
  readonly showValues?: boolean;
}

/** A run with `unjudged` input cannot pass, since what it skipped may be the fault. */
export function exitCode(failOn: VerdictFlags['failOn'], counts: Record<Severity, number>, unjudged: number): number {
  if (failOn === 'never') return 0;
  if (counts.error > 0 || (failOn === 'warning' && counts.warning > 0)) return 1;
  return unjudged > 0 ? 2 : 0;
}

function findingText(finding: Finding): string {
  const { severity, rule, object, subresource, action, wouldDeny, time, id, message, hint } = finding;
  const outcome = action === 'logged' && wouldDeny ? 'enforce would deny' : action;
  const target = objectLabel(object) + (subresource && ` /${subresource}`);
  return [
    [
      paint(severity.padEnd(7), SEVERITY_STYLE[severity]),
      paint(rule, 'bold'),
      paint(target),
      outcome,
      paint(`${time} ${id}`, 'dim'),
    ].join('  '),
    `  ${paint(message)}`,
    ...diffBlocks(finding, terminalMarkup, 'short').map((block) => block.replace(/^(?! )/, '  ')),
    `  Fix: ${hint}\n`,
  ].join('\n');
}

/** Prints the findings of `check` and `replay` as they come, and keeps the count that decides the exit code. */
export class Verdicts {
  private readonly flags: VerdictFlags;
  private readonly counts: Record<Severity, number> = { error: 0, warning: 0, info: 0 };
  private readonly counting = new Counting();
  private deniedWrites = 0;

  constructor(flags: VerdictFlags) {
    this.flags = flags;
  }

  async add(finding: Finding): Promise<void> {
    const { findings, allWouldDeny } = this.counting.add(finding);
    this.counts[finding.severity] += findings;
    this.deniedWrites += allWouldDeny;
    if (this.flags.output === 'jsonl') await print(jsonText(finding));
    else if (findings > 0) await print(findingText(finding));
  }

  /** Returns the exit code. */
  async finish(judged: string, unjudged: number): Promise<number> {
    const { error, warning, info } = this.counts;
    const { output, failOn } = this.flags;
    const found = `${counted(error, 'error')}, ${counted(warning, 'warning')}, ${info} info`;
    const denied = this.deniedWrites;
    const verdict = `Enforce mode would deny ${denied > 0 ? counted(denied, 'write') : 'nothing'}.`;
    if (output === 'table') await print(paint(`Judged ${judged}: ${found}. ${verdict}`, denied > 0 ? 'red' : 'green'));
    return exitCode(failOn, this.counts, unjudged);
  }
}
