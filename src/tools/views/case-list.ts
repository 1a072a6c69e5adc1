import type { Case, CaseState } from '../../engine/cases/case.js';
import { extentText, kindLabel, shortUser, userLabel, whatText, whoseText } from '../../engine/cases/case-phrases.js';
import type { CaseView } from '../../engine/cases/case-view.js';
import type { CommandLines } from '../../engine/cases/command-lines.js';
import { counted } from '../../engine/text/phrases.js';
import { fitted } from './fit.js';
import { statesText } from './overview.js';
import { columns, paint, type Style } from './terminal.js';

const HEADINGS = ['ID', 'STATE', 'WORST', 'USER', 'KIND', 'OBJECTS', 'WRITES', 'LAST', 'WHAT'];
const STATE_STYLE: Readonly<Record<CaseState, Style>> = {
  blocking: 'red',
  open: 'yellow',
  lost: 'red',
  settled: 'dim',
};

/** Up to so many seconds, an age has these units. They are those of kubectl's duration.HumanDuration. */
const AGES = [
  [120, 's'],
  [600, 'ms'],
  [3 * 3600, 'm'],
  [8 * 3600, 'hm'],
  [48 * 3600, 'h'],
  [8 * 86_400, 'dh'],
  [730 * 86_400, 'd'],
] as const;
const SECONDS_IN = { s: 1, m: 60, h: 3600, d: 86_400, y: 365 * 86_400 };

export function age(milliseconds: number): string {
  let left = Math.max(0, Math.floor(milliseconds / 1000));
  const units = AGES.find(([limit]) => left < limit)?.[1] ?? 'yd';
  const parts = ([...units] as (keyof typeof SECONDS_IN)[]).map((unit) => {
    const count = Math.floor(left / SECONDS_IN[unit]);
    left %= SECONDS_IN[unit];
    return count > 0 ? `${count}${unit}` : '';
  });
  return parts.join('') || '0s';
}

/** With no width, every value is whole. */
export function caseTable(views: readonly CaseView[], now: number, width?: number): string[] {
  const rows = views.map((view) => [
    view.id,
    view.state,
    view.severity,
    shortUser(view.user),
    view.kind,
    String(view.objects),
    String(view.writes),
    age(now - Date.parse(view.time)),
    whatText(view, width ? 0 : 60),
  ]);
  const table = [HEADINGS, ...rows];
  const give = { cut: ['USER', 'KIND', 'WHAT'], drop: ['WORST', 'OBJECTS', 'KIND', 'WRITES', 'LAST'] };
  return columns(width ? fitted(table, width, give) : table, (row, column) =>
    HEADINGS[column] === 'STATE' ? STATE_STYLE[views[row]?.state ?? 'settled'] : undefined,
  );
}

export function caseLine(view: CaseView): string {
  const { id, state, user } = view;
  return `${id} ${state}: ${userLabel(user)} on ${kindLabel(view)}: ${whatText(view, 200)}${whoseText(view)}. ${extentText(view)}`;
}

const holdsMeantLosses = ({ state, hasLostValues, objectsBy }: Case): boolean =>
  state === 'settled' && hasLostValues && objectsBy.expected > 0;

/** What stands under the table, in which `listed` are those of `all` that it has. */
export function closingLines(all: readonly Case[], listed: readonly CaseView[], lines: CommandLines): string[] {
  const hidden = all.length - listed.length;
  const rest = hidden > 0 ? ` --all also lists ${counted(hidden, 'settled case')}.` : '';
  const undo = `Settled cases hold losses that look meant. To undo one: ${lines.about({ id: 'ID' }, 'restore')}`;
  const next = listed.find(({ commands }) => commands.explain)?.commands.explain;
  return [
    (listed.length > 0 ? statesText(listed) : 'No case needs an answer.') + rest,
    ...(all.some(holdsMeantLosses) ? [paint(undo)] : []),
    ...(next ? [paint(`Next: ${next}`)] : []),
  ];
}
