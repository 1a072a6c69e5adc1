import { STATES } from '../../engine/cases/case.js';
import { outcomesText } from '../../engine/cases/case-phrases.js';
import type { CaseView } from '../../engine/cases/case-view.js';
import type { PolicyEffects } from '../../engine/cases/preview.js';
import type { Report } from '../../engine/cases/summary.js';
import { counted } from '../../engine/text/phrases.js';

export const HOW_TO_RESTORE =
  'To get values back, run a restore command with the id of any loss. It shows its plan, and --apply sends it. ' +
  'Filters such as --user and --namespace in place of --id restore many objects at once.';

/** As in "3 cases: 1 blocking, 2 open." */
export function statesText(cases: readonly Pick<CaseView, 'state'>[]): string {
  const parts = STATES.flatMap((state) => {
    const { length } = cases.filter((each) => each.state === state);
    return length > 0 ? `${length} ${state}` : [];
  });
  return `${counted(cases.length, 'case')}: ${parts.join(', ')}.`;
}

/** The sentences that open a report in any format. */
export function overview(report: Report): string[] {
  const { findings, controllers, from, to, duplicates, unreadable, approximate, cases } = report;
  return [
    findings > 0
      ? `${counted(findings, 'finding')} from ${counted(controllers.length, 'controller')}, ${from} to ${to}.`
      : 'No findings.',
    findings > 0 && outcomesText(report),
    findings > 0 && statesText(cases),
    !report.writeBacksComplete && 'Not every value that was written back is listed.',
    duplicates > 0 && `${counted(duplicates, 'duplicate')} merged by id.`,
    unreadable > 0 && `${counted(unreadable, 'record')} could not be read.`,
    approximate && 'Counts of objects and paths are lower bounds.',
  ].filter((sentence) => typeof sentence === 'string');
}

export function policyNotes(effects: PolicyEffects | undefined): string[] {
  if (!effects) return [];
  const { read, silenced, narrowed, raised, denied, repaired, unsure, cannotTell } = effects;
  const doubt = ` ${counted(unsure, 'finding')} kept the recorded severity, since a new one would take more of the write than was recorded.`;
  return [
    `This report follows the given policy. Of ${counted(read, 'finding')} it silences ${silenced}, allows part of ${narrowed} ` +
      `and raises ${raised} to errors. In the modes that it sets, it denies ${denied} and repairs ${repaired}.${unsure > 0 ? doubt : ''}`,
    cannotTell,
  ];
}
