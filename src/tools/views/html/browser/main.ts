import { counted } from '../../../../engine/text/phrases.js';
import type { PageData } from '../page-data.js';
import { drawCase } from './draw.js';
import { element, paged, timeText } from './elements.js';
import { findingsOf, select } from './select.js';

export function drawResults(data: PageData, chosen: URLSearchParams): void {
  const cases = select(data, chosen);
  const findings = findingsOf(cases.flatMap(({ objects }) => objects));
  const from = findings.reduce((least, { first }) => Math.min(least, first), Number.POSITIVE_INFINITY);
  const to = findings.reduce((most, { last }) => Math.max(most, last), from);
  const drawn =
    cases.length > 0
      ? [
          element(
            'div',
            { class: 'axis quiet' },
            [from, to].map((time) => element('span', {}, timeText(time))),
          ),
          ...paged(cases, 25, 'cases', (found, at) => drawCase(found, at === 0, data, { from, to })),
        ]
      : [element('p', {}, 'Nothing on this page fits these filters.')];
  document
    .querySelector('output')
    ?.replaceChildren(`${counted(cases.length, 'case')}, with ${counted(findings.length, 'finding')}`);
  document.getElementById('results')?.replaceChildren(...drawn);
}

/** The address holds the filters, and the controls only mirror it, so links and Back work by themselves. */
export function runPage(): void {
  const data = JSON.parse(document.getElementById('data')?.textContent ?? '') as PageData;
  const controls = [...document.querySelectorAll<HTMLInputElement | HTMLSelectElement>('form [name]')];
  const chosen = () => new URLSearchParams(location.hash.slice(1));
  let typingIn: Element | undefined;

  const follow = (): void => {
    typingIn = undefined;
    for (const control of controls) {
      const value = chosen().get(control.name) ?? '';
      control.value = value;
      // A link from another report may name what this one lacks.
      if (control instanceof HTMLSelectElement && control.value !== value)
        control.add(new Option(value, value, false, true));
    }
    drawResults(data, chosen());
  };
  for (const control of controls)
    control.addEventListener('input', () => {
      const filters = new URLSearchParams(
        controls.filter(({ value }) => value).map(({ name, value }) => [name, value]),
      );
      // A typed word is one step back, not one a letter.
      history[typingIn === control ? 'replaceState' : 'pushState'](null, '', `#${filters}`);
      typingIn = control.matches('input') ? control : undefined;
      drawResults(data, filters);
    });
  document.forms[0]?.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('hashchange', follow);
  // Later than the browser's own restoring of controls.
  addEventListener('pageshow', () => setTimeout(follow));
  follow();
}
