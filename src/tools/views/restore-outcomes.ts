import { objectLabel } from '../../engine/findings/finding.js';
import { MASK } from '../../engine/policy/masking.js';
import { groupBy } from '../../engine/text/collections.js';
import { counted } from '../../engine/text/phrases.js';
import type { Outcome } from '../restore/fleet-restore.js';
import { pathsOf } from '../restore/restorable.js';
import { valueDiff } from './loss-diff.js';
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
export const fallsShort = ({ lacks }: Outcome): boolean => lacks.length > 0;

function notesOf({ task, altered = [] }: Outcome): string[] {
  return [
    ...(altered.length > 0 ? [`the API server or a webhook then changed or dropped ${pathsOf(altered)}`] : []),
    ...task.notes,
  ];
}

/** What a plan would write and what that would replace, from the very values that it would send. */
function plannedLines({ task: { masking }, state, values }: Outcome): string[] {
  return (state === 'planned' ? values : []).flatMap(({ label, path, value, replaces }) =>
    valueDiff(label, replaces === undefined ? undefined : masking.view(path, replaces), masking.view(path, value)),
  );
}

export const hidesText = (outcome: Outcome): boolean =>
  outcome.task.masking.audience === 'log' && plannedLines(outcome).some((line) => line.includes(MASK));

function outcomeLines(outcome: Outcome): string {
  const { task, state, values, lacks } = outcome;
  const [word, style] = WORDS[state];
  const head = [
    paint(word.padEnd(13), style),
    paint(task.finding.id, 'dim'),
    paint(objectLabel(task.finding.object)),
    paint(task.finding.rule === 'deletion' ? 'the whole object' : pathsOf(values)),
  ];
  const rest = [
    ...plannedLines(outcome),
    ...lacks.map((text) => (isRefusal(outcome) ? text : `in part: ${text}`)),
    ...notesOf(outcome),
  ];
  return [head.join('  ').trimEnd(), ...rest.map((text) => `  ${paint(text)}`)].join('\n');
}

const SHOWN = 20;

/** The first few of each sort, since a fleet's are mostly alike. */
export function* outcomeBlocks(outcomes: readonly Outcome[], all: boolean): Generator<string> {
  const sortOf = (outcome: Outcome): string =>
    WORDS[outcome.state][0] + (!isRefusal(outcome) && fallsShort(outcome) ? ' in part' : '');
  for (const [sort, alike] of groupBy(outcomes, sortOf)) {
    yield* (all ? alike : alike.slice(0, SHOWN)).map(outcomeLines);
    if (!all && alike.length > SHOWN) yield `${sort}: ${alike.length - SHOWN} more, which --all lists`;
  }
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
    !applied && count('to restore') > 0 && 'Pass --apply to restore.',
  ]
    .filter(Boolean)
    .join(' ');
}
