import { isLossRule, isRemovalRule } from '../policy/vocabulary.js';
import { counted, listed } from '../text/phrases.js';
import type { CaseView } from './case-view.js';
import type { Outcomes } from './counting.js';

export const userLabel = (user: string): string => user || '(unnamed user)';
export const shortUser = (user: string): string =>
  userLabel(user).replace(/^system:serviceaccount:([^:]+):(.+)$/, '$1/$2');
export const kindLabel = ({ kind, group }: Pick<CaseView, 'kind' | 'group'>): string =>
  `${kind}${group && `.${group}`}`;
export const toSeconds = (time: string): string => new Date(time).toISOString().replace(/\.\d+/, '');

/** The paths that matter now, without those that lie within another of them. */
export function outerPaths({ open, paths, openPaths }: CaseView): string[] {
  const all = new Set(open ? openPaths : paths);
  const isListed = (path: string): boolean => all.has(path) || all.has(path.replace(/\[[^\]]*=[^\]]*\]/g, '[*]'));
  return [...all].filter((path) => ![...path.matchAll(/[.[]/g)].some(({ index }) => isListed(path.slice(0, index))));
}

/** What its writes do, as in "removes spec.network and 2 more". The first path is never cut. */
export function whatText(view: CaseView, room: number): string {
  const paths = outerPaths(view);
  const named = listed(paths, Math.max(room, Buffer.byteLength(paths[0] ?? '')));
  if (view.rule === 'deletion') return 'deletes the object';
  if (view.rule === 'recreate') return `recreates it without ${named}`;
  if (view.rule === 'overwrite') return `overwrites ${named}`;
  return isRemovalRule(view.rule) ? `removes ${named}` : `${view.rule}${named && ` on ${named}`}`;
}

export function whoseText({ rule, owners }: CaseView): string {
  return owners.length > 0 && rule !== 'written-back'
    ? ` (${isLossRule(rule) ? 'set by' : 'with'} ${listed(owners, 100)})`
    : '';
}

/** What became of writes, and what more enforce mode would do. */
export function outcomesText({ denied, repaired, wouldAlsoDeny }: Outcomes): string {
  const stopped = Object.entries({ denied, repaired })
    .filter(([, count]) => count > 0)
    .map(([action, count]) => `${counted(count, 'write was', 'writes were')} ${action}.`);
  if (stopped.length === 0)
    return `Enforce mode would deny ${wouldAlsoDeny > 0 ? counted(wouldAlsoDeny, 'write') : 'nothing'}.`;
  const rest = wouldAlsoDeny > 0 ? [`Dry-run mode let through ${wouldAlsoDeny} that enforce mode would deny.`] : [];
  return [...stopped, ...rest].join(' ');
}

export function extentText({ writes, objects, openObjects, clusters, time }: CaseView): string {
  const open = openObjects > 0 && openObjects < objects ? ` (open on ${openObjects})` : '';
  const where = clusters.length > 0 ? ` in ${listed(clusters)}` : '';
  return `${counted(writes, 'write')} to ${counted(objects, 'object')}${open}${where}, last at ${toSeconds(time)}.`;
}
