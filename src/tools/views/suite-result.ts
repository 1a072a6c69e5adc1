import type { Case } from '../../engine/cases/case.js';
import { kindLabel } from '../../engine/cases/case-phrases.js';
import { viewOf } from '../../engine/cases/case-view.js';
import { mistakeBehind } from '../../engine/cases/mistakes.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { objectLabel } from '../../engine/findings/finding.js';
import { counted, listed } from '../../engine/text/phrases.js';
import { type Html, html } from './html/markup.js';
import { lossDiff } from './loss-diff.js';

/** An open case of a suite, with the finding to show. */
export interface SuiteCase {
  readonly found: Case;
  /** For a removal, the part of the object that this is about. */
  readonly place: string;
  readonly finding: StoredFinding;
  readonly lostPlant: boolean;
}

export const titleOf = ({ found, place }: SuiteCase): string =>
  `${found.severity} ${found.rule} on ${kindLabel(found)}${place && `, in ${place}`}`;

/** What an operator's author needs to find the line of code. */
export function suiteEntry(entry: SuiteCase): string[] {
  const { found, finding, lostPlant } = entry;
  const { openPaths, writes, openObjects } = viewOf(found);
  const { cause, fix } = mistakeBehind(finding);
  const others = openObjects > 1 ? `, and ${openObjects - 1} more` : '';
  const facts = [
    `Object: ${objectLabel(finding.object)}${others} (${counted(writes, 'write')})`,
    openPaths.length > 0 && `Paths: ${listed(openPaths, 1000)}`,
    lostPlant ? "It drops a plant, which stands for another controller's data." : finding.message,
    ...lossDiff(finding, 'short'),
    cause && `Likely cause: ${cause}`,
    `Fix: ${fix}`,
  ];
  return [titleOf(entry), ...facts.flatMap((fact) => (fact ? `  ${fact}` : []))];
}

/** A test for the recording, so that a clean run has one too, and one for each case. */
export function junit(
  cases: readonly SuiteCase[],
  fails: (entry: SuiteCase) => boolean,
  problems: readonly string[],
): string {
  const text = (lines: readonly string[]): Html[] =>
    lines.map((line) => html`${line.replace(/[\ufffe\uffff]/g, '?')}\n`);
  const tests = cases.map((entry) => {
    const lines = text(suiteEntry(entry));
    const name = `${entry.found.rule} by ${entry.found.user}${entry.place && `, in ${entry.place}`}`;
    const outcome = fails(entry)
      ? html`<failure message="${titleOf(entry)}">${lines}</failure>`
      : html`<system-out>${lines}</system-out>`;
    return html`<testcase classname="${kindLabel(entry.found)}" name="${name}">${outcome}</testcase>\n`;
  });
  const errors = problems.length > 0 && html`<error message="${problems[0]}">${text(problems)}</error>`;
  return html`<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="patchguard" tests="${tests.length + 1}" failures="${cases.filter(fails).length}" errors="${errors ? 1 : 0}">
<testcase classname="patchguard" name="the suite's writes were recorded">${errors}</testcase>
${tests}</testsuite>
</testsuites>
`.text;
}
