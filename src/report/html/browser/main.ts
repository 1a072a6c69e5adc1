import { counted } from '../../../text/phrases.js';
import type { PageData } from '../page-data.js';
import { address, element, link, paged } from './elements.js';
import { section, worst } from './list.js';
import { ranked, select, tally } from './selection.js';
import { axisOf, timeline } from './timeline.js';

export function results(
  { folds: all, sources }: PageData,
  filters: URLSearchParams,
): { totals: string; drawn: Element } {
  const folds = select(all, filters);
  const { findings, wouldDeny } = tally(folds);
  const totals =
    `${findings} of ${counted(tally(all).findings, 'finding')}, in ${counted(folds.length, 'row')}. ` +
    `Enforce mode would deny ${counted(wouldDeny, 'write')} among them.`;
  if (folds.length === 0) return { totals, drawn: element('p', {}, 'No finding on this page fits these filters.') };
  const controllers = ranked(folds, ({ user }) => [user]);
  const denied = ranked(select(folds, new URLSearchParams('deny=true')), ({ namespace }) => [namespace]);
  const view = { filters, sources, isOpen: folds.length <= 3 };
  const drawn = element(
    'div',
    {},
    denied.length > 0 &&
      element(
        'p',
        {},
        'Would be denied in ',
        worst(denied, (name) => link(filters, 'namespace', name), 8),
      ),
    element('h2', {}, 'Timeline'),
    element(
      'p',
      { class: 'quiet' },
      'A bar counts findings. A band above it is a loop, a fight, a burst or the repeats of a stored record. Each leads to its findings.',
    ),
    timeline(controllers, axisOf(folds, filters), filters),
    element('h2', {}, 'Controllers, worst first'),
    paged(controllers, 20, 'controllers', (controller, rank) => section(controller, rank, view)),
  );
  return { totals, drawn };
}

/** The address holds the filters, and the controls only mirror it, so links and Back work by themselves. */
export function runPage(): void {
  const data = JSON.parse(document.getElementById('data')?.textContent ?? '') as PageData;
  const [form, status, target] = [
    document.forms[0],
    document.querySelector('output'),
    document.getElementById('results'),
  ];
  if (!form || !status || !target) return;
  const controls = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>('[name]')];
  const current = () => new URLSearchParams(location.hash.slice(1));
  const isBox = (control: Element): control is HTMLInputElement & { type: 'checkbox' } =>
    control.matches('[type=checkbox]');
  let typingIn: EventTarget | null = null;

  const draw = (): void => {
    const { totals, drawn } = results(data, current());
    status.value = totals;
    target.replaceChildren(drawn);
  };
  const follow = (): void => {
    typingIn = null;
    for (const control of controls) {
      const value = current().get(control.name) ?? '';
      if (isBox(control)) control.checked = value !== '';
      else control.value = value;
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
    const next = address(current(), { [control.name]: isBox(control) && !control.checked ? '' : control.value });
    // A typed word is one step back, not one a letter.
    history[typingIn === control ? 'replaceState' : 'pushState'](null, '', next);
    typingIn = control.matches('input:not([type=checkbox])') ? control : null;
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
}
