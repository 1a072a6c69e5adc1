import type { CaseView } from '../../engine/cases/case-view.js';
import { isLossRule } from '../../engine/policy/vocabulary.js';
import { counted, listed } from '../../engine/text/phrases.js';
import { paint, SEVERITY_STYLE } from './terminal.js';

export const userLabel = (user: string): string => user || '(unnamed user)';
export const kindLabel = ({ kind, group }: Pick<CaseView, 'kind' | 'group'>): string =>
  `${kind}${group && `.${group}`}`;
export const toSeconds = (time: string): string => new Date(time).toISOString().replace(/\.\d+/, '');

export function pathsText({ rule, open, paths, openPaths, owners }: CaseView, room = 200): string {
  const whose = isLossRule(rule) ? 'set by' : 'with';
  return [listed(open ? openPaths : paths, room), owners.length > 0 && `(${whose} ${listed(owners, 100)})`]
    .filter(Boolean)
    .join(' ');
}

export function extentText({ writes, wouldDeny, objects, openObjects, clusters, time }: CaseView): string {
  const open = openObjects > 0 && openObjects < objects ? ` (open on ${openObjects})` : '';
  const where = clusters.length > 0 ? ` in ${listed(clusters)}` : '';
  const denied = wouldDeny > 0 ? ` Enforce mode would deny ${wouldDeny}.` : '';
  return `${counted(writes, 'write')} to ${counted(objects, 'object')}${open}${where}, last at ${toSeconds(time)}.${denied}`;
}

export function caseLine(view: CaseView): string {
  const { id, severity, rule, user } = view;
  return `${id} ${severity} ${rule}: ${userLabel(user)} on ${`${kindLabel(view)} ${pathsText(view)}`.trim()}. ${extentText(view)}`;
}

export function caseBlock(view: CaseView): string {
  const { id, open, severity, rule, user, commands } = view;
  const state = open || severity === 'info' ? [] : ['answered'];
  const facts = [userLabel(user), pathsText(view, 400), extentText(view)].filter(Boolean);
  return [
    [paint(id, 'bold'), paint(severity, SEVERITY_STYLE[severity]), paint(rule), paint(kindLabel(view)), ...state].join(
      '  ',
    ),
    ...facts.map((fact) => `  ${paint(fact)}`),
    ...Object.values(commands).map((command) => `    ${paint(command, 'dim')}`),
  ].join('\n');
}

export const HOW_TO_ANSWER =
  'allow a write that is meant, and protect against one that is not. Both print a Policy for Git; --apply puts it in force.';
