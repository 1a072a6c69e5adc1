/** Picks one list item: by its key fields or, with no names, as a member of a set of scalars. */
export interface ItemStep {
  readonly names: readonly string[];
  readonly values: readonly string[];
}

export type Step = string | ItemStep;
export type Path = readonly Step[];

/** `[*]` in a pattern. It is told from a member whose text is a star by being this very object. */
export const ANY_ITEM: ItemStep = { names: [], values: ['*'] };

/** Stands for a key that may not be shown. As a pattern it matches that key. */
export const HIDDEN_KEY = '*';

const PLAIN_NAME = /^([\w-]+|\*)$/;
const PLAIN_VALUE = /^([\w./:@+-]+|\*)$/;

export function isItem(step: Step | undefined): step is ItemStep {
  return typeof step === 'object';
}

/** A field's name or a set member's text. The two are written alike, so they compare alike. */
export function nameOf(step: Step): string | undefined {
  if (!isItem(step)) return step;
  return step.names.length === 0 ? step.values[0] : undefined;
}

function quoteUnless(plain: RegExp, text: string): string {
  return plain.test(text) ? text : JSON.stringify(text);
}

function formatStep(step: Step, position: number): string {
  if (!isItem(step)) {
    if (!PLAIN_NAME.test(step)) return `[${JSON.stringify(step)}]`;
    return position === 0 ? step : `.${step}`;
  }
  if (step === ANY_ITEM) return '[*]';
  if (step.names.length === 0) return `[${JSON.stringify(step.values[0])}]`;
  return step.names
    .map((name, at) => `[${quoteUnless(PLAIN_NAME, name)}=${quoteUnless(PLAIN_VALUE, step.values[at] ?? '')}]`)
    .join('');
}

export function formatPath(path: Path): string {
  return path.map(formatStep).join('');
}

/** Equal for two paths to one place, however each spells a set member. */
export function pathKey(path: Path): string {
  return formatPath(path.map((step) => nameOf(step) ?? step));
}

/** The keys of a path and of each of its ancestors. */
export function lineage(path: Path): string[] {
  return path.map((_step, at) => pathKey(path.slice(0, at + 1)));
}
