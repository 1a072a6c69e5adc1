import { userLabel } from '../../engine/cases/case-phrases.js';
import type { Ranked } from '../../engine/cases/rankings.js';
import type { ControllerReport, Report } from '../../engine/cases/summary.js';
import { objectLabel } from '../../engine/findings/finding.js';
import { counted } from '../../engine/text/phrases.js';
import { caseLine } from './case-list.js';
import type { Markup } from './markup.js';
import { HOW_TO_RESTORE, overview, policyNotes } from './overview.js';

/** People get the worst, and the JSON output has all. */
const CONTROLLERS_SHOWN = 50;
const LINES_SHOWN = 20;

function rankedText(ranked: readonly Ranked[]): string {
  return ranked.map(({ name, count, id }) => `${name} (${count}${id ? `, id ${id}` : ''})`).join(', ');
}

function details({ user, managers, rules, objects, paths }: ControllerReport, markup: Markup): string[] {
  const fixes = new Map(rules.toReversed().map(({ rule, fix }) => [rule, `Fix for ${rule}: ${fix}`]));
  return [
    markup.heading(userLabel(user), 2),
    markup.table([
      ['Rule', 'Severity', 'Findings', 'Writes', 'Would deny', 'Latest id'],
      ...rules.map(({ rule, severity, count, writes, wouldAlsoDeny, id }) =>
        [rule, severity, count, writes, wouldAlsoDeny, id].map(String),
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

function section(heading: string, lines: readonly string[], markup: Markup): string[] {
  const more = lines.length > LINES_SHOWN ? [`${lines.length - LINES_SHOWN} more; --output json has all.`] : [];
  return lines.length > 0 ? [markup.heading(heading, 2), markup.list([...lines.slice(0, LINES_SHOWN), ...more])] : [];
}

export function textReport(report: Report, markup: Markup): string {
  const alarming = report.controllers.filter(({ error, warning }) => error + warning > 0);
  const shown = alarming.slice(0, CONTROLLERS_SHOWN);
  const quiet = report.controllers.filter((each) => each.findings === each.info);
  const ranking = markup.table([
    ['Controller', 'Denied', 'Repaired', 'Would deny', 'Errors', 'Warnings', 'Info'],
    ...shown.map(({ user, denied, repaired, wouldAlsoDeny, error, warning, info }) => [
      userLabel(user),
      ...[denied, repaired, wouldAlsoDeny, error, warning, info].map(String),
    ]),
  ]);
  const writeBacks = report.writeBacks.map(
    ({ user, path, object, id, by }) =>
      `${userLabel(user)} lost ${path} of ${objectLabel(object)} (id ${id}). ${by} wrote it back.`,
  );
  const routine = quiet.map(
    ({ user, rules }) =>
      `${userLabel(user)}: ${rules.map(({ rule, writes }) => `${rule} in ${counted(writes, 'write')}`).join(', ')}`,
  );
  return [
    markup.heading('patchguard report', 1),
    markup.paragraph(overview(report).join(' ')),
    ...policyNotes(report.policy).map(markup.paragraph),
    ...section('Cases', report.cases.filter(({ state }) => state !== 'settled').map(caseLine), markup),
    ...(shown.length < alarming.length
      ? [markup.paragraph(`The worst ${CONTROLLERS_SHOWN} controllers follow; --output json has all.`)]
      : []),
    ...(shown.length > 0 ? [markup.heading('Controllers', 2), ranking] : []),
    ...shown.flatMap((controller) => details(controller, markup)),
    ...section('Written back', writeBacks, markup),
    ...section('Only info', routine, markup),
    ...(shown.some(({ rules }) => rules.some(({ restore }) => restore)) ? [markup.paragraph(HOW_TO_RESTORE)] : []),
  ].join('\n\n');
}
