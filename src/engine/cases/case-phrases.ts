import { isLossRule } from '../policy/vocabulary.js';
import { counted, listed } from '../text/phrases.js';
import type { CaseView } from './case-view.js';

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
