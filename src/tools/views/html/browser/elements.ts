export type Child = Node | string | false | undefined | readonly Child[];

/** Strings become text nodes, so nothing that a user wrote is ever parsed as markup. */
export function element(tag: string, attributes: Record<string, string | number>, ...children: Child[]): HTMLElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  const append = (child: Child): void => {
    if (typeof child === 'string' || child instanceof Node) made.append(child);
    else if (child) child.forEach(append);
  };
  append(children);
  return made;
}

/** Its body is drawn when it opens. */
export function fold(isOpen: boolean, title: Child, body: () => Child): Element {
  const made = element('details', isOpen ? { open: '' } : {}, element('summary', {}, title));
  const fill = (): void => made.append(element('div', {}, body()));
  if (isOpen) fill();
  else made.addEventListener('toggle', fill, { once: true });
  return made;
}

/** The first `size` items, and a button for the next ones. */
export function paged<Item>(
  items: readonly Item[],
  size: number,
  noun: string,
  draw: (item: Item, at: number) => Element,
  from = 0,
): Element[] {
  const shown = items.slice(from, from + size).map((item, at) => draw(item, from + at));
  const left = items.length - from - size;
  if (left <= 0) return shown;
  const button = element('button', { type: 'button', class: 'more' }, `Show more ${noun} (${left} left)`);
  button.addEventListener('click', () => {
    const next = paged(items, 4 * size, noun, draw, from + size);
    button.replaceWith(...next);
    next[0]?.querySelector<HTMLElement>('summary, a')?.focus();
  });
  return [...shown, button];
}

export function command(label: string, line: string): Element {
  const code = element('code', {}, line);
  const copy = element('button', { type: 'button', 'aria-label': `Copy: ${label}` }, 'Copy');
  copy.addEventListener('click', () => {
    getSelection()?.selectAllChildren(code);
    // navigator.clipboard is missing where the page is served over plain HTTP.
    copy.textContent = document.execCommand('copy') ? 'Copied' : 'Press Ctrl+C';
  });
  copy.addEventListener('blur', () => copy.replaceChildren('Copy'));
  return element(
    'div',
    { class: 'command', role: 'group', 'aria-label': label },
    element('span', {}, label),
    code,
    copy,
  );
}

export function timeText(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, '');
}
