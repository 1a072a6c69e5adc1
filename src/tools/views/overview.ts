import type { PolicyEffects } from '../../engine/cases/preview.js';
import type { Report } from '../../engine/cases/summary.js';
import { counted } from '../../engine/text/phrases.js';

export const HOW_TO_RESTORE =
  'To get values back, run a restore command with the id of any loss. It shows its plan, and --apply sends it. ' +
  'Filters such as --user and --namespace in place of --id restore many objects at once.';

/** The sentences that open a report in any format. */
export function overview(report: Report): string[] {
  const { findings, controllers, from, to, wouldDeny, duplicates, unreadable, approximate, cases } = report;
  return [
    findings > 0
      ? `${counted(findings, 'finding')} from ${counted(controllers.length, 'controller')}, ${from} to ${to}.`
      : 'No findings.',
    findings > 0 && `Enforce mode would deny ${wouldDeny > 0 ? counted(wouldDeny, 'write') : 'nothing'}.`,
    findings > 0 && `${counted(cases.filter(({ open }) => open).length, 'case is', 'cases are')} open.`,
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
