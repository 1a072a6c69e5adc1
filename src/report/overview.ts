import type { PolicyEffects } from '../cases/preview.js';
import type { Report } from '../cases/summary.js';
import { counted } from '../text/phrases.js';

/** The sentences that open a report in any format. */
export function overview(report: Report): string[] {
  const { findings, controllers, from, to, wouldDeny, duplicates, unreadable, approximate, writeBacks } = report;
  return [
    findings > 0
      ? `${counted(findings, 'finding')} from ${counted(controllers.length, 'controller')}, ${from} to ${to}.`
      : 'No findings.',
    findings > 0 && `Enforce mode would deny ${wouldDeny > 0 ? counted(wouldDeny, 'write') : 'nothing'}.`,
    writeBacks.length > 0 &&
      `${counted(writeBacks.length, 'lost value')} came back, so losing ${writeBacks.length > 1 ? 'them' : 'it'} was surely unwanted.`,
    !report.writeBacksComplete && 'There were too many losses to find every one that came back.',
    duplicates > 0 && `${counted(duplicates, 'duplicate')} merged by id.`,
    unreadable > 0 && `${counted(unreadable, 'record')} could not be read.`,
    approximate && 'Counts of objects and paths are lower bounds.',
  ].filter((sentence) => typeof sentence === 'string');
}

export function policyNotes(effects: PolicyEffects | undefined): string[] {
  if (!effects) return [];
  const { read, silenced, narrowed, raised, denied, repaired, unsure, cannotTell } = effects;
  const doubt = ` ${counted(unsure, 'finding')} kept the recorded severity, for lack of a value, a path, or the verdict without an old protect entry.`;
  return [
    `This report follows the given policy. Of ${counted(read, 'finding')} it silences ${silenced}, allows part of ${narrowed} ` +
      `and raises ${raised} to errors. In the modes that it sets, it denies ${denied} and repairs ${repaired}.${unsure > 0 ? doubt : ''}`,
    cannotTell,
  ];
}
