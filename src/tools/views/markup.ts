import { printable } from '../../engine/text/phrases.js';
import { columns, paint, type Style } from './terminal.js';

/** How a format writes each part. All of them get raw text, and escape it themselves. */
export interface Markup {
  heading(text: string, level: 1 | 2): string;
  /** What parts a heading from a list that belongs to it. */
  readonly afterHeading: string;
  paragraph(text: string): string;
  list(items: readonly string[]): string;
  table(rows: readonly (readonly string[])[]): string;
  /** With `diff`, its lines are coloured by their signs. */
  code(lines: readonly string[], sort?: 'diff'): string;
}

const DIFF_STYLE: Readonly<Record<string, Style>> = { '-': 'red', '+': 'green' };

export const terminalMarkup: Markup = {
  heading: (text) => paint(text, 'bold'),
  afterHeading: '\n',
  paragraph: (text) => paint(text),
  list: (items) => items.map((item) => `  ${paint(item)}`).join('\n'),
  code: (lines, sort) => lines.map((line) => `  ${paint(line, sort && DIFF_STYLE[line.charAt(0)])}`).join('\n'),
  table: (rows) =>
    columns(rows)
      .map((line) => `  ${line}`)
      .join('\n'),
};

/** Nothing in a name may become markup, a link or a mention. */
function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]|#!~$]|(?<=:)\/|(?<=www)\./gi, '\\$&')
    .replace(/[&<>@]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markdownMarkup: Markup = {
  heading: (text, level) => `${'#'.repeat(level)} ${escapeMarkdown(text)}`,
  afterHeading: '\n\n',
  paragraph: escapeMarkdown,
  list: (items) => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n'),
  code(lines, sort) {
    const text = lines.map(printable).join('\n');
    const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
    return `${fence}${sort ?? 'text'}\n${text}\n${fence}`;
  },
  table([head = [], ...body]) {
    const rows = [head.map(escapeMarkdown), head.map(() => '---'), ...body.map((row) => row.map(escapeMarkdown))];
    return rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
  },
};
