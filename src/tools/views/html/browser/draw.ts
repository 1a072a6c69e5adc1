import { filterWords } from '../../../../engine/cases/command-lines.js';
import { escapeGlob } from '../../../../engine/policy/patterns.js';
import { counted } from '../../../../engine/text/phrases.js';
import type { PageData, PageFinding, PageObject } from '../page-data.js';
import { command, element, fold, paged, timeText } from './elements.js';
import { findingsOf, type Shown } from './select.js';

/** The stretch of time that all cases are drawn on. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export function drawFinding({ ids: [id = ''], last, writes, detail = -1 }: PageFinding, data: PageData): Element {
  const { message, outcome, diff = [], caveat, isLost, canRestore } = data.details[detail] ?? {};
  const lines = diff.map((line) => element((isLost && { '-': 'del', '+': 'ins' }[line.charAt(0)]) || 'div', {}, line));
  const link = element('a', { href: `#${new URLSearchParams({ search: id })}` }, id);
  return element(
    'article',
    {},
    element(
      'p',
      { class: 'quiet' },
      link,
      ` ${counted(writes, 'write')}, last at ${timeText(last)}`,
      outcome && `: ${outcome}`,
    ),
    element('p', {}, message ?? 'The page has no room for the rest of this finding. patchguard explain shows it.'),
    caveat && element('p', {}, element('b', {}, caveat)),
    lines.length > 0 && element('pre', { class: 'diff', tabindex: 0 }, lines),
    canRestore && command('Restore this finding alone', data.restore + filterWords({ id: escapeGlob(id) })),
  );
}

/** When its writes came. A loop, a burst or a retried write is a band. */
export function drawTimeline(findings: readonly PageFinding[], { from, to }: Span): Element {
  const slots = Array<boolean>(120).fill(false);
  const slotOf = (time: number): number => Math.round(((slots.length - 1) * (time - from)) / (to - from || 1));
  for (const { first, last } of findings) slots.fill(true, slotOf(first), slotOf(last) + 1);
  const marks = slots.map((isBusy) => element(isBusy ? 'b' : 'i', {}));
  return element('div', { class: 'timeline', role: 'img', 'aria-label': 'When its writes came' }, marks);
}

export function drawCase(found: Shown, isOpen: boolean, data: PageData, span: Span): Element {
  const { id, state, severity, rule, users, kind, what, extent, cause, fix, advice, objects, notice } = found;
  const findings = findingsOf(objects);
  const fact = (label: string, text: string): Element => element('p', {}, element('b', {}, `${label}: `), text);
  const title = [
    element('span', { class: `tag ${state}` }, state),
    element('b', {}, ` ${users.join(' and ')} on ${kind}`),
    element('span', { class: 'quiet' }, ` ${id}, ${rule}, ${severity}`),
    element('p', {}, element('code', {}, what)),
    fact('The whole case', extent),
    fact('Fix', fix),
    element(
      'p',
      { class: 'counts quiet' },
      `${counted(findings.length, 'finding')} on ${counted(objects.length, 'object')}`,
    ),
    drawTimeline(findings, span),
  ];
  const drawObject = ({ label, findings: own }: PageObject, at: number): Element =>
    fold(at === 0, [label, element('span', { class: 'quiet' }, ` ${counted(own.length, 'finding')}`)], () =>
      paged(own, 3, 'findings', (finding) => drawFinding(finding, data)),
    );
  const body = () => [
    cause && fact('Likely cause', cause),
    fact('What to do', advice),
    found.commands.map(({ label, line }) => command(label, line + filterWords(found.filters))),
    notice && element('p', { class: 'notice' }, notice),
    paged(objects, 10, 'objects', drawObject),
  ];
  return element('section', { 'data-rule': rule }, fold(isOpen, title, body));
}
