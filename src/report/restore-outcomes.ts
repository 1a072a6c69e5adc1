import { objectLabel } from '../findings/finding.js';
import { type Outcome, pathsOf } from '../restore/fleet-restore.js';
import { counted } from '../text/phrases.js';
import { paint, type Style } from './terminal.js';

const WORDS: Readonly<Record<Outcome['state'], readonly [word: string, style?: Style]>> = {
  planned: ['to restore'],
  restored: ['restored', 'green'],
  there: ['already there', 'dim'],
  refused: ['refused', 'red'],
  failed: ['refused', 'red'],
  undone: ['gone again', 'red'],
};

const isRefusal = ({ state }: Outcome): boolean => state === 'refused' || state === 'failed' || state === 'undone';

/** Something that the finding lost is not back, or would not be. */
export const fallsShort = (outcome: Outcome): boolean => isRefusal(outcome) || outcome.task.lacks !== '';

export function outcomeLines(outcome: Outcome): string {
  const { task, state, note } = outcome;
  const [word, style] = WORDS[state];
  const head = [
    paint(word.padEnd(13), style),
    paint(task.finding.id, 'dim'),
    paint(objectLabel(task.finding.object)),
    paint(pathsOf(task.values)),
  ];
  const notes = [note, !isRefusal(outcome) && task.lacks && `in part: ${task.lacks}`];
  return [head.join('  ').trimEnd(), ...notes.flatMap((text) => (text ? `  ${paint(text)}` : []))].join('\n');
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
