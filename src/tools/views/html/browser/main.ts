import { counted } from '../../../../engine/text/phrases.js';
import type { PageCase } from '../page-data.js';
import { address, type Child, element, paged } from './elements.js';
import { section } from './list.js';
import { cellsOf, select, tally } from './selection.js';
import { axisOf, axisRow } from './timeline.js';

export function results(all: readonly PageCase[], filters: URLSearchParams): { totals: string; drawn: Child } {
  const cases = select(all, filters);
  const rowsOf = (some: readonly PageCase[]) => some.flatMap(({ rows }) => rows);
  const totals = `${tally(rowsOf(cases)).findings} of ${counted(tally(rowsOf(all)).findings, 'finding')}, in ${counted(cases.length, 'case')}.`;
  const view = { all, filters, axis: axisOf(cellsOf(rowsOf(cases)), filters) };
  const part = (heading: string, own: readonly PageCase[]): Child =>
    own.length > 0 && [
      element('h2', {}, `${heading} (${own.length})`),
      axisRow(view.axis),
      paged(own, 25, 'cases', (found) => section(found, found === cases[0], view)),
    ];
  const drawn = [
    part(
      'Open cases',
      cases.filter(({ open }) => open),
    ),
    part(
      'Answered, or only info',
      cases.filter(({ open }) => !open),
    ),
    cases.length === 0 &&
      element('p', {}, 'Nothing on this page fits these filters. patchguard explain shows any finding by its id.'),
  ];
  return { totals, drawn };
}

/** The address holds the filters, and the controls only mirror it, so links and Back work by themselves. */
export function runPage(): void {
  const cases = JSON.parse(document.getElementById('data')?.textContent ?? '') as PageCase[];
  const [form, status, target] = [
    document.forms[0],
    document.querySelector('output'),
    document.getElementById('results'),
  ];
  if (!form || !status || !target) return;
  const controls = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>('[name]')];
  const current = () => new URLSearchParams(location.hash.slice(1));
  let typingIn: EventTarget | null = null;

  const draw = (): void => {
    const { totals, drawn } = results(cases, current());
    status.value = totals;
    target.replaceChildren(element('div', {}, drawn));
  };
  const follow = (): void => {
    typingIn = null;
    for (const control of controls) {
      const value = current().get(control.name) ?? '';
      control.value = value;
      // A link from another report may name what this one lacks.
      if (control instanceof HTMLSelectElement && control.value !== value)
        control.add(new Option(value, value, false, true));
    }
    const hadFocus = target.contains(document.activeElement);
    draw();
    if (hadFocus) status.focus({ preventScroll: true });
  };
  form.addEventListener('input', (event) => {
    const control = controls.find((each) => each === event.target);
    if (!control) return;
    // A typed word is one step back, not one a letter.
    history[typingIn === control ? 'replaceState' : 'pushState'](
      null,
      '',
      address(current(), { [control.name]: control.value }),
    );
    typingIn = control.matches('input') ? control : null;
    draw();
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  target.addEventListener('click', (event) => {
    if (event.target instanceof Element && event.target.closest('a'))
      requestAnimationFrame(() => status.scrollIntoView());
  });
  document.querySelector<HTMLSelectElement>('#theme')?.addEventListener('input', function (this: HTMLSelectElement) {
    document.documentElement.style.colorScheme = this.value;
  });
  addEventListener('hashchange', follow);
  // Later than the browser's own restoring of controls.
  addEventListener('pageshow', () => setTimeout(follow));
  follow();
  if (current().get('search')) status.scrollIntoView();
}
