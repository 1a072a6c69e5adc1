import { printable } from '../text/phrases.js';
import type { Ranked } from './rankings.js';
import { CONTROLLERS_SHOWN, type ControllerReport, overview, type Report } from './summary.js';
import { paint } from './terminal.js';

/** How a format writes each part. All of them get raw text, and escape it themselves. */
interface Markup {
  heading(text: string, level: 1 | 2): string;
  paragraph(text: string): string;
  list(items: readonly string[]): string;
  table(rows: readonly (readonly string[])[]): string;
}

export const terminalMarkup: Markup = {
  heading: (text) => paint(text, 'bold'),
  paragraph: (text) => paint(text),
  list: (items) => items.map((item) => `  ${paint(item)}`).join('\n'),
  table(rows) {
    const cells = rows.map((row) => row.map(printable));
    const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
    const lines = cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(width(column))).join('  ')}`.trimEnd());
    return lines.map((line, at) => paint(line, at === 0 ? 'dim' : undefined)).join('\n');
  },
};

/** Nothing in a name may become markup, a link or a mention. */
function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]|#!~$]|(?<=:)\/|(?<=www)\./gi, '\\$&')
    .replace(/[&<>@]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const markdownMarkup: Markup = {
  heading: (text, level) => `${'#'.repeat(level)} ${escapeMarkdown(text)}`,
  paragraph: escapeMarkdown,
  list: (items) => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n'),
  table([head = [], ...body]) {
    const rows = [head.map(escapeMarkdown), head.map(() => '---'), ...body.map((row) => row.map(escapeMarkdown))];
    return rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
  },
};

export function rankedText(ranked: readonly Ranked[]): string {
  return ranked.map(({ name, count }) => `${name} (${count})`).join(', ');
}

export const userLabel = (user: string): string => user || '(unnamed user)';

function details({ user, managers, rules, objects, paths }: ControllerReport, markup: Markup): string[] {
  const fixes = new Map(rules.toReversed().map(({ rule, fix }) => [rule, `Fix for ${rule}: ${fix}`]));
  return [
    markup.heading(userLabel(user), 2),
    markup.table([
      ['Rule', 'Severity', 'Findings', 'Would deny'],
      ...rules.map(({ rule, severity, count, wouldDeny }) => [rule, severity, `${count}`, `${wouldDeny}`]),
    ]),
    markup.list([
      ...(managers.length > 0 ? [`Field managers: ${managers.join(', ')}`] : []),
      `Worst objects: ${rankedText(objects)}`,
      ...(paths.length > 0 ? [`Worst paths: ${rankedText(paths)}`] : []),
      ...[...fixes.values()].reverse(),
    ]),
  ];
}

export function textReport(report: Report, markup: Markup): string {
  const shown = report.controllers.slice(0, CONTROLLERS_SHOWN);
  const ranking = markup.table([
    ['Controller', 'Would deny', 'Errors', 'Warnings', 'Info'],
    ...shown.map(({ user, wouldDeny, error, warning, info }) => [
      userLabel(user),
      ...[wouldDeny, error, warning, info].map(String),
    ]),
  ]);
  return [
    markup.heading('patchguard report', 1),
    markup.paragraph(overview(report).join(' ')),
    ...(shown.length > 0 ? [ranking] : []),
    ...shown.flatMap((controller) => details(controller, markup)),
  ].join('\n\n');
}
