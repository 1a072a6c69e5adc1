import { restoreCommand } from '../../../restore/restore-command.js';
import { unique } from '../../../text/collections.js';
import { counted } from '../../../text/phrases.js';
import type { Fold } from '../page-data.js';
import { element, link, paged, timeText } from './elements.js';
import { byRule, ranked, tally } from './selection.js';

export interface View {
  readonly filters: URLSearchParams;
  readonly sources: readonly string[];
  /** So few rows are left that they start open. */
  readonly isOpen: boolean;
}

export function rowBody(fold: Fold, { filters, sources }: View): Element {
  const { occurrences, writtenBack, diff } = fold;
  const chosen = occurrences.find(({ id }) => id === fold.id) ?? occurrences.at(-1);
  const earliest = occurrences.reduce(
    (least, { time, first = time }) => Math.min(least, first),
    Number.POSITIVE_INFINITY,
  );
  const { findings, writes } = tally([fold]);
  const isSample = findings > 1 || chosen?.id !== fold.id;
  const paragraph = (label: string, ...rest: (Element | string)[]) =>
    element('p', {}, element('b', {}, label), ' ', rest);
  return element(
    'div',
    {},
    writtenBack && paragraph('Surely unwanted.', writtenBack),
    element('p', {}, fold.message),
    diff.length > 0 &&
      element(
        'pre',
        { class: 'diff' },
        diff.map((line) => element('del', {}, line)),
      ),
    paragraph('Fix:', fold.hint),
    fold.isLoss &&
      chosen && [
        paragraph('Restore:', 'this shows the plan, and --apply sends it.'),
        element('pre', { class: 'command' }, restoreCommand(sources[chosen.source] ?? '', chosen.id)),
      ],
    element(
      'p',
      { class: 'quiet' },
      [
        'Only ',
        link(filters, 'object', fold.object),
        ' or namespace ',
        link(filters, 'namespace', fold.namespace),
        '. ',
      ],
      writes > 1 && `${counted(writes, 'write')} since ${timeText(earliest)}. `,
      isSample && `The message${diff.length > 0 ? ' and the values are' : ' is'} from ${fold.id}.`,
    ),
    element(
      'div',
      { class: 'ids quiet' },
      paged(occurrences.toReversed(), 3, 'ids', ({ id, time, action }) =>
        element('div', {}, 'id ', link(new URLSearchParams(), 'id', id), ` ${timeText(time)}, ${action}`),
      ),
    ),
  );
}

export function row(fold: Fold, view: View): Element {
  const { severity, rule, object, paths, occurrences, writtenBack } = fold;
  const { findings, writes } = tally([fold]);
  const outcomes = occurrences.map(({ action, denial }) => (action === 'logged' && denial ? 'would deny' : action));
  const tags = [
    findings > 1 && counted(findings, 'finding'),
    writes > findings && counted(writes, 'write'),
    ...unique(outcomes).filter((outcome) => outcome !== 'logged'),
  ];
  const title = element(
    'span',
    {},
    [element('span', { class: `tag ${severity}` }, severity), ' ', element('b', {}, rule), ` ${object} `],
    [element('code', {}, paths[0]), paths.length > 1 && ` +${paths.length - 1}`],
    writtenBack && [' ', element('span', { class: 'tag back' }, 'written back')],
    tags.map((tag) => tag && [' ', element('span', { class: 'tag' }, tag)]),
  );
  const summary = element('summary', {}, title, element('time', {}, timeText(occurrences.at(-1)?.time ?? 0)));
  const made = element('details', { class: 'finding', ...(view.isOpen && { open: '' }) }, summary);
  if (view.isOpen) made.append(rowBody(fold, view));
  else made.addEventListener('toggle', () => made.append(rowBody(fold, view)), { once: true });
  return made;
}

/** The first few groups with their counts, each drawn by `draw`. */
export function worst(
  groups: readonly [string, Fold[]][],
  draw: (name: string) => Element | string,
  size = 5,
): Element {
  const shown = groups
    .slice(0, size)
    .map(([name, own], at) => [at > 0 && ', ', draw(name), ` (${tally(own).findings})`]);
  return element('span', {}, shown, groups.length > size && ` and ${groups.length - size} more`);
}

export function section([user, folds]: [string, Fold[]], rank: number, view: View): Element {
  const cells = (tag: string, texts: readonly (string | number)[]) =>
    element(
      'tr',
      {},
      texts.map((text) => element(tag, {}, String(text))),
    );
  const lines = byRule(folds).map((own) => {
    const { findings, writes, wouldDeny } = tally(own);
    return cells('td', [own[0]?.rule ?? '', own[0]?.severity ?? '', findings, writes, wouldDeny]);
  });
  const facts = {
    'Field managers': worst(
      ranked(folds, ({ manager }) => (manager ? [manager] : [])),
      String,
    ),
    'Worst objects': worst(
      ranked(folds, ({ object }) => [object]),
      (object) => link(view.filters, 'object', object),
    ),
    'Worst paths': worst(
      ranked(folds, ({ paths }) => paths),
      String,
    ),
  };
  const rows = ranked(folds, ({ object, rule, severity, paths }) => [`${object} ${rule} ${severity} ${paths}`]);
  return element(
    'section',
    {},
    element('h3', {}, `${rank + 1}. `, link(view.filters, 'controller', user)),
    element('table', {}, cells('th', ['Rule', 'Severity', 'Findings', 'Writes', 'Would deny']), lines),
    element(
      'dl',
      {},
      Object.entries(facts).map(
        ([name, text]) => text.hasChildNodes() && [element('dt', {}, name), element('dd', {}, text)],
      ),
    ),
    paged(
      rows.flatMap(([, own]) => own),
      25,
      'rows',
      (fold) => row(fold, view),
    ),
  );
}
