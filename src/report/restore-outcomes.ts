import { objectLabel } from '../findings/finding.js';
import type { Outcome } from '../restore/fleet-restore.js';
import { pathsOf } from '../restore/restorable.js';
import { counted } from '../text/phrases.js';
import { valueLines } from './loss-diff.js';
import { paint, type Style } from './terminal.js';

const WORDS: Readonly<Record<Outcome['state'], readonly [word: string, style?: Style]>> = {
  planned: ['to restore'],
  restored: ['restored', 'green'],
  there: ['already there', 'dim'],
  refused: ['refused', 'red'],
  failed: ['refused', 'red'],
  undone: ['gone again', 'red'],
};

export const isRefusal = ({ state }: Outcome): boolean =>
  state === 'refused' || state === 'failed' || state === 'undone';

/** Something that the finding lost is not back, or would not be. */
export const fallsShort = ({ lacks }: Outcome): boolean => lacks.length > 0;

export function notesOf({ task, altered = [] }: Outcome): string[] {
  return [
    ...(altered.length > 0 ? [`the API server or a webhook then changed or dropped ${pathsOf(altered)}`] : []),
    ...task.notes,
  ];
}

/** What a plan would put back, masked as the log is. */
export function plannedLines({ task, state, values }: Outcome): string[] {
  const labels = new Set(state === 'planned' ? values.map(({ label }) => label) : []);
  return valueLines(task.finding, (text) => labels.has(text)).map((line) => `+ ${line}`);
}

export function outcomeLines(outcome: Outcome): string {
  const { task, state, values, lacks } = outcome;
  const [word, style] = WORDS[state];
  const head = [
    paint(word.padEnd(13), style),
    paint(task.finding.id, 'dim'),
    paint(objectLabel(task.finding.object)),
    paint(pathsOf(values)),
  ];
  const rest = [
    ...plannedLines(outcome),
    ...lacks.map((text) => (isRefusal(outcome) ? text : `in part: ${text}`)),
    ...notesOf(outcome),
  ];
  return [head.join('  ').trimEnd(), ...rest.map((text) => `  ${paint(text)}`)].join('\n');
}

export function outcomeSummary(outcomes: readonly Outcome[], applied: boolean): string {
  const count = (word: string): number => outcomes.filter(({ state }) => WORDS[state][0] === word).length;
  const words = [
    applied ? 'restored' : 'to restore',
    'already there',
    'refused',
    ...(count('gone again') > 0 ? ['gone again'] : []),
  ];
  const partial = outcomes.filter((outcome) => !isRefusal(outcome) && fallsShort(outcome)).length;
  return [
    `${counted(outcomes.length, 'finding')}: ${words.map((word) => `${count(word)} ${word}`).join(', ')}.`,
    partial > 0 && `Of those, ${partial} in part.`,
    !applied && count('to restore') > 0 && 'Pass --apply to send the patches.',
  ]
    .filter(Boolean)
    .join(' ');
}
