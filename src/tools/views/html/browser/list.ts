import { counted } from '../../../../engine/text/phrases.js';
import type { Detail, PageCase, Row } from '../page-data.js';
import { address, type Child, element, paged, timeText } from './elements.js';
import { tally } from './selection.js';
import { type Axis, lane } from './timeline.js';

export interface View {
  readonly all: readonly PageCase[];
  readonly filters: URLSearchParams;
  readonly axis: Axis;
}

/** Its body is drawn when it opens. The address keeps what a person has opened or closed, so Back finds it as it was. */
export function fold(key: string, opensItself: boolean, title: Child, body: () => Child): Element {
  const toggled = (): string[] => new URLSearchParams(location.hash.slice(1)).get('toggled')?.split('|') ?? [];
  const made = element('details', {}, element('summary', {}, title)) as HTMLDetailsElement;
  const follow = (): void => {
    if (made.open && made.children.length === 1) made.append(element('div', {}, body()));
    const keys = [...toggled().filter((each) => each !== key), ...(made.open === opensItself ? [] : [key])];
    if (keys.length !== toggled().length && made.isConnected)
      history.replaceState(null, '', address(new URLSearchParams(location.hash.slice(1)), { toggled: keys.join('|') }));
  };
  made.open = opensItself !== toggled().includes(key);
  made.addEventListener('toggle', follow);
  follow();
  return made;
}

export function counts(rows: readonly Row[]): Element {
  const { findings, writes, wouldDeny, last } = tally(rows);
  const denied = wouldDeny > 0 ? `, enforce mode would deny ${wouldDeny}` : '';
  return element(
    'span',
    { class: 'counts quiet' },
    `${counted(writes, 'write')} in ${counted(findings, 'finding')}${denied}, last ${timeText(last)}`,
  );
}

export function detail({ ids: [id = ''], time, message, diff, caveat, isLost, restore }: Detail): Element {
  const lines = diff.map((line) => element((isLost && { '-': 'del', '+': 'ins' }[line.charAt(0)]) || 'div', {}, line));
  return element(
    'article',
    {},
    element(
      'p',
      { class: 'quiet' },
      element('a', { href: `#${new URLSearchParams({ search: id })}` }, id),
      ` ${timeText(time)}`,
    ),
    element('p', {}, message),
    caveat && element('p', {}, element('b', {}, caveat)),
    lines.length > 0 && element('pre', { class: 'diff', tabindex: 0 }, lines),
    restore && element('pre', { class: 'command restore' }, restore),
  );
}

export function caseBody({ id, users: [user = ''], rule, commands, rows }: PageCase, { all }: View): Child {
  const rank = ({ severity }: Row): number => ['error', 'warning', 'info'].indexOf(severity);
  const hasConflicts =
    rule === 'conflict-burst' && all.some((each) => each.rule === 'stale-write' && each.users[0] === user);
  const object = (row: Row, at: number): Element =>
    fold(
      `${id} ${row.object}`,
      at === 0,
      [element('span', { class: `tag ${row.severity}` }, row.severity), ` ${row.object} `, counts([row])],
      () =>
        row.details.length > 0
          ? paged(row.details, 1, 'findings', detail)
          : 'This page has no detail of these findings.',
    );
  return [
    element('p', { class: 'quiet' }, 'Case ', element('a', { href: `#search=${id}` }, id)),
    hasConflicts &&
      element('a', { href: `#${new URLSearchParams({ controller: user, rule: 'stale-write' })}` }, 'Its conflicts'),
    Object.values(commands).map((command) => element('pre', { class: 'command' }, command)),
    paged(
      rows.toSorted((a, b) => rank(a) - rank(b) || tally([b]).last - tally([a]).last),
      10,
      'objects',
      object,
    ),
  ];
}

export function section(found: PageCase, opensItself: boolean, view: View): Element {
  const { id, severity, rule, users, kind, paths, rows } = found;
  const title = [
    [
      element('span', { class: `tag ${severity}` }, severity),
      ' ',
      element('b', {}, rule),
      ` ${users.join(' and ')} on ${kind}`,
    ],
    element('div', {}, element('code', {}, paths), ' ', counts(rows)),
    lane(found, view.axis, view.filters),
  ];
  return element(
    'section',
    { 'data-rule': rule },
    fold(id, opensItself, title, () => caseBody(found, view)),
  );
}
