import type { Case, CaseState } from '../../engine/cases/case.js';
import {
  extentText,
  kindLabel,
  outcomesText,
  toSeconds,
  userLabel,
  whatText,
  whoseText,
} from '../../engine/cases/case-phrases.js';
import { type CaseView, viewOf } from '../../engine/cases/case-view.js';
import type { CommandLines } from '../../engine/cases/command-lines.js';
import { mistakeBehind } from '../../engine/cases/mistakes.js';
import { nextStep } from '../../engine/cases/next-step.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { objectLabel } from '../../engine/findings/finding.js';
import { DOUBTS } from '../../engine/loss/signature.js';
import { isFact, isLossRule } from '../../engine/policy/vocabulary.js';
import { listed } from '../../engine/text/phrases.js';
import { lossDiff, stoppedText } from './loss-diff.js';
import type { Markup } from './markup.js';

export const STATE_MEANING: Readonly<Record<CaseState, string>> = {
  blocking: 'a write was denied in the last ten minutes',
  open: 'the policy does not answer it yet',
  lost: 'it is protected, but what was taken before is not known to be back',
  settled: 'it needs no answer',
};

const WHY_NO_ERROR = new Map(Object.entries({ ...DOUBTS, teardown: 'The object is being deleted or moved.' }));

function severityText({ rule, severity, reason, doubt = '' }: StoredFinding): string {
  if (!isLossRule(rule)) return severity;
  if (severity !== 'error') return [severity, ...(WHY_NO_ERROR.has(doubt) ? [WHY_NO_ERROR.get(doubt)] : [])].join('. ');
  return isFact(reason)
    ? 'error. What it takes must stay, so this is no guess.'
    : 'error. It looks like a common bug, but one write cannot show what was meant.';
}

export function outcomeOf({ action, wouldDeny, mode }: StoredFinding): string {
  const what = action === 'logged' ? 'let through' : action;
  return `${what}${mode ? ` in ${mode} mode` : ''}${action === 'logged' && wouldDeny ? '; enforce mode would deny it' : ''}`;
}

/** The findings of an allowed case were judged before the policy allowed it. */
export function enforceText({ objects, objectsBy }: Case, view: CaseView): string {
  return objectsBy.allowed === objects ? 'The policy allows such writes now.' : outcomesText(view);
}

const labelled = (facts: Record<string, string | undefined>): string[] =>
  Object.entries(facts).flatMap(([label, text]) => (text ? `${label}: ${text}` : []));

export function diffBlocks(finding: StoredFinding, markup: Markup, length: 'whole' | 'short'): string[] {
  const diff = lossDiff(finding, length);
  const stopped = stoppedText(finding);
  if (diff.length === 0) return [];
  return stopped ? [markup.paragraph(stopped), markup.code(diff)] : [markup.code(diff, 'diff')];
}

function whatToRun(found: Case, lines: CommandLines, markup: Markup): string[] {
  const { why, run, otherwise } = nextStep(found);
  const alternative = otherwise ? [`${otherwise[0]}: ${lines.about(found, otherwise[1])}`] : [];
  return [
    `${markup.heading('What to do', 2)}${markup.afterHeading}${markup.list([why, ...alternative])}`,
    ...(run ? [markup.paragraph(`Next: ${lines.about(found, run)}`)] : []),
  ];
}

/** A case, and one of its findings whole. With no `lines`, it names no command. */
export function explanation(found: Case, finding: StoredFinding, markup: Markup, lines?: CommandLines): string {
  const view = viewOf(found);
  const { id, time, object, subresource, manager, pod, message } = finding;
  const { cause, fix } = mistakeBehind(finding);
  const part = (heading: string, level: 1 | 2, facts: Record<string, string | undefined>): string =>
    `${markup.heading(heading, level)}${markup.afterHeading}${markup.list(labelled(facts))}`;
  return [
    part(`Case ${view.id}: ${view.rule} on ${kindLabel(view)}`, 1, {
      State: `${view.state} (${STATE_MEANING[view.state]})`,
      User: userLabel(view.user),
      What: whatText(view, 4000) + whoseText(view),
      Objects: listed(found.few.objects.map(objectLabel), 200, view.openObjects || view.objects),
      Seen: `${extentText(view)}${view.firstTime < view.time ? ` The first was at ${toSeconds(view.firstTime)}.` : ''}`,
      Outcome: enforceText(found, view),
    }),
    part(`Finding ${id}, at ${toSeconds(time)}`, 2, {
      Object: `${objectLabel(object)} (${object.apiVersion})${subresource && `, through /${subresource}`}`,
      Cluster: finding.cluster,
      Pod: pod,
      'Its field manager': manager,
      Write: message,
      Outcome: outcomeOf(finding),
      Severity: severityText(finding),
    }),
    ...diffBlocks(finding, markup, 'whole'),
    part('Cause and fix', 2, { 'Likely cause': cause, Fix: fix }),
    ...(lines ? whatToRun(found, lines, markup) : []),
  ].join('\n\n');
}
