import type { Ranked } from '../cases/rankings.js';
import type { ControllerReport, Report } from '../cases/summary.js';
import { evidenceText } from '../cases/write-backs.js';
import { objectLabel } from '../findings/finding.js';
import { HOW_TO_RESTORE } from '../restore/restore-command.js';
import { counted, printable } from '../text/phrases.js';
import { overview, policyNotes } from './overview.js';
import { paint } from './terminal.js';

/** People get the worst, and the JSON output has all. */
const CONTROLLERS_SHOWN = 50;
const WRITE_BACKS_SHOWN = 20;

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

function rankedText(ranked: readonly Ranked[]): string {
  return ranked.map(({ name, count, id }) => `${name} (${count}${id ? `, id ${id}` : ''})`).join(', ');
}

export const userLabel = (user: string): string => user || '(unnamed user)';

function details({ user, managers, rules, objects, paths }: ControllerReport, markup: Markup): string[] {
  const fixes = new Map(rules.toReversed().map(({ rule, fix }) => [rule, `Fix for ${rule}: ${fix}`]));
  return [
    markup.heading(userLabel(user), 2),
    markup.table([
      ['Rule', 'Severity', 'Findings', 'Writes', 'Would deny', 'Latest id'],
      ...rules.map(({ rule, severity, count, writes, wouldDeny, id }) =>
        [rule, severity, count, writes, wouldDeny, id].map(String),
      ),
    ]),
    markup.list([
      ...(managers.length > 0 ? [`Field managers: ${managers.join(', ')}`] : []),
      `Worst objects: ${rankedText(objects)}`,
      ...(paths.length > 0 ? [`Worst paths: ${rankedText(paths)}`] : []),
      ...[...fixes.values()].reverse(),
      ...rules.flatMap(({ rule, severity, restore }) =>
        restore ? [`Undo the latest ${rule} ${severity}: ${restore}`] : [],
      ),
    ]),
  ];
}

function writtenBack({ writeBacks }: Report, markup: Markup): string[] {
  if (writeBacks.length === 0) return [];
  const lines = writeBacks.slice(0, WRITE_BACKS_SHOWN).map((each) => {
    const { user, path, object, id } = each;
    return `${userLabel(user)} lost ${path} of ${objectLabel(object)} (id ${id}). ${evidenceText(each)}`;
  });
  const more = writeBacks.length - lines.length;
  return [
    markup.heading('Written back, so surely unwanted', 2),
    markup.list(more > 0 ? [...lines, `${counted(more, 'more value')}; --output json has all.`] : lines),
    markup.paragraph('--suggest-policy drafts protect entries for these.'),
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
    ...policyNotes(report.policy).map(markup.paragraph),
    ...writtenBack(report, markup),
    ...(shown.length < report.controllers.length
      ? [markup.paragraph(`The worst ${CONTROLLERS_SHOWN} controllers follow; --output json has all.`)]
      : []),
    ...(shown.length > 0 ? [ranking] : []),
    ...shown.flatMap((controller) => details(controller, markup)),
    ...(shown.some(({ rules }) => rules.some(({ restore }) => restore)) ? [markup.paragraph(HOW_TO_RESTORE)] : []),
  ].join('\n\n');
}
