export type Child = Node | string | false | undefined | readonly Child[];

/** Strings become text nodes, so nothing that a user wrote is ever parsed as markup. */
export function element(tag: string, attributes: Record<string, string | number>, ...children: Child[]): Element {
  const isDrawn = /^svg:/.test(tag);
  const made = isDrawn
    ? document.createElementNS('http://www.w3.org/2000/svg', tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  const append = (child: Child): void => {
    if (typeof child === 'string' || child instanceof Node) made.append(child);
    else if (child) child.forEach(append);
  };
  append(children);
  return made;
}

/** The address of the page under these filters, with some changed. */
export function address(filters: URLSearchParams, changes: Record<string, string>): string {
  const entries = Object.entries({ ...Object.fromEntries(filters), ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value !== ''))}`;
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

/** In UTC, as a datetime-local control writes it. */
export function instant(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, 19);
}

export function timeText(seconds: number): string {
  return instant(seconds).replace('T', ' ');
}
