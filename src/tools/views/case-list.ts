import { extentText, kindLabel, pathsText, userLabel } from '../../engine/cases/case-phrases.js';
import type { CaseView } from '../../engine/cases/case-view.js';
import { paint, SEVERITY_STYLE } from './terminal.js';

export function caseLine(view: CaseView): string {
  const { id, severity, rule, user } = view;
  return `${id} ${severity} ${rule}: ${userLabel(user)} on ${`${kindLabel(view)} ${pathsText(view)}`.trim()}. ${extentText(view)}`;
}

export function caseBlock(view: CaseView): string {
  const { id, state, severity, rule, user, commands } = view;
  const facts = [userLabel(user), pathsText(view, 400), extentText(view)].filter(Boolean);
  return [
    [paint(id, 'bold'), paint(severity, SEVERITY_STYLE[severity]), paint(rule), paint(kindLabel(view)), state].join(
      '  ',
    ),
    ...facts.map((fact) => `  ${paint(fact)}`),
    ...Object.values(commands).map((command) => `    ${paint(command, 'dim')}`),
  ].join('\n');
}

export const HOW_TO_ANSWER =
  'allow a write that is meant, and protect against one that is not. Both print a Policy for Git; --apply puts it in force.';
