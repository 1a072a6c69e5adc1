import { isContainer, isObject, type Json } from '../fields/json.js';
import { type KeyNames, stepTo } from '../fields/keyed-list.js';
import { isItem, nameOf, type Path, type Step } from '../fields/path.js';
import { parsePath } from '../fields/path-parser.js';
import { cached } from '../text/collections.js';

export type Matcher = (text: string) => boolean;

/** Each run between stars takes the first place that fits and keeps it, so no pattern can make a match take long. */
function globExpression(glob: string, ignoreCase: boolean): RegExp {
  const source = glob.replace(/\\[*?\\]|[^\w]/g, (token) => {
    if (token === '*') return '\n';
    if (token === '?') return '.';
    return token.length > 1 ? token : `\\u${token.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
  const [first, ...runs] = source.split(/\n+/);
  const rest = runs.map((run, at) => (at === runs.length - 1 ? `.*${run}` : `(?=(.*?${run}))(?:\\${at + 1})`));
  return new RegExp(`^${first}${rest.join('')}$`, ignoreCase ? 'si' : 's');
}

/** `*` matches any run of characters, `?` one, and a backslash makes either literal. */
export function anyGlob(globs: readonly string[], ignoreCase = false): Matcher {
  const exact = new Set(ignoreCase ? [] : globs.filter((glob) => glob === escapeGlob(glob)));
  const expressions = globs.flatMap((glob) => (exact.has(glob) ? [] : globExpression(glob, ignoreCase)));
  return (text) => exact.has(text) || expressions.some((expression) => expression.test(text));
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?\\]/g, '\\$&');
}

/** An item that only `*`, `[*]` and `**` match. */
export const SOME_ITEM: Step = { names: [''], values: [''] };

/** `keys` are those that a list needs for the pattern to pick its items: none, for a member by its value. */
type StepMatcher = (((step: Step) => boolean) & { readonly keys?: KeyNames }) | 'any-depth';

function stepMatcher(pattern: Step, ignoreCase: boolean): StepMatcher {
  if (pattern === '**') return 'any-depth';
  if (pattern === '*') return () => true;
  if (!isItem(pattern)) {
    const matches = anyGlob([pattern], ignoreCase);
    const isNamed = (step: Step): boolean => {
      const name = nameOf(step);
      return name !== undefined && matches(name);
    };
    return Object.assign(isNamed, { keys: [] });
  }
  const keys = pattern.names.map((name, at) => ({ name, matches: anyGlob([pattern.values[at] ?? ''], ignoreCase) }));
  const isPicked = (step: Step): boolean =>
    isItem(step) &&
    keys.every(
      ({ name, matches }) => step.names.includes(name) && matches(step.values[step.names.indexOf(name)] ?? ''),
    );
  return Object.assign(isPicked, { keys: pattern.names.length > 0 ? pattern.names.toSorted() : undefined });
}

interface Cursor {
  readonly steps: readonly StepMatcher[];
  readonly at: number;
}

/** Objects repeat a few names, and each name would meet every pattern. Past a bound, all are forgotten. */
const NAMES_KEPT = { count: 20_000, longest: 100 };
let knownSteps = { count: 0, from: new WeakMap<PathPatterns, Map<string, PathPatterns>>() };

/** A set of path patterns, partway along a path. Stepping through it keeps a walk over a large value linear. */
export class PathPatterns {
  /** The steps taken so far are a whole match of some pattern. */
  readonly matched: boolean;
  private readonly cursors: readonly Cursor[];

  private constructor(cursors: readonly Cursor[]) {
    this.cursors = cursors;
    this.matched = cursors.some(({ steps, at }) => at === steps.length);
  }

  static of(patterns: readonly string[], ignoreCase = false): PathPatterns {
    const cursors: Cursor[] = [];
    for (const pattern of patterns) {
      const steps = parsePath(pattern).map((step) => stepMatcher(step, ignoreCase));
      addCursor(cursors, steps, 0);
    }
    return new PathPatterns(cursors);
  }

  /** No longer path can match. */
  get exhausted(): boolean {
    return this.cursors.length === 0;
  }

  /** The keys by which some pattern names the next step. After `**`, a name is far more likely a field's. */
  get keysAhead(): KeyNames | undefined {
    const named = this.cursors.map(({ steps, at }) => {
      const matcher = steps[at];
      return typeof matcher === 'function' && (matcher.keys?.length || steps[at - 1] !== 'any-depth')
        ? matcher.keys
        : undefined;
    });
    return named.find((keys) => keys !== undefined);
  }

  /** The very same value where the step changes nothing, as is usual after `**`. */
  after(step: Step): PathPatterns {
    if (this.exhausted) return this;
    if (isItem(step) || step.length > NAMES_KEPT.longest) return this.take(step);
    if (knownSteps.count > NAMES_KEPT.count) knownSteps = { count: 0, from: new WeakMap() };
    const known = cached(knownSteps.from, this, () => new Map<string, PathPatterns>());
    return cached(known, step, () => {
      knownSteps.count++;
      return this.take(step);
    });
  }

  private take(step: Step): PathPatterns {
    const next: Cursor[] = [];
    for (const { steps, at } of this.cursors) {
      const matcher = steps[at];
      if (matcher === 'any-depth') addCursor(next, steps, at);
      else if (matcher?.(step)) addCursor(next, steps, at + 1);
    }
    const stays = ({ steps, at }: Cursor, index: number): boolean =>
      steps === next[index]?.steps && at === next[index].at;
    return next.length === this.cursors.length && this.cursors.every(stays) ? this : new PathPatterns(next);
  }

  along(path: Path): PathPatterns {
    return path.reduce<PathPatterns>((patterns, step) => patterns.after(step), this);
  }

  /** Steps into an item of a list whose keys are unknown, so that a pattern may pick it by any field. */
  afterItem(item: Json): PathPatterns {
    const names = isObject(item) ? Object.keys(item).filter((key) => !isContainer(item[key])) : [];
    return this.after(names.length > 0 ? stepTo(item, names) : SOME_ITEM);
  }

  /** Whether a pattern matches the path, one of its ancestors, or each item of the list that lies there. */
  covers(path: Path, value?: Json): boolean {
    let patterns: PathPatterns = this;
    for (const step of path) {
      patterns = patterns.after(step);
      if (patterns.matched) return true;
    }
    return Array.isArray(value) && value.length > 0 && value.every((item) => patterns.afterItem(item).matched);
  }
}

function addCursor(cursors: Cursor[], steps: readonly StepMatcher[], at: number): void {
  // Only a second `**` can bring two cursors to one place.
  const mayMeet = steps[at] === 'any-depth' && steps.indexOf('any-depth') < at;
  if (mayMeet && cursors.some((cursor) => cursor.steps === steps && cursor.at === at)) return;
  cursors.push({ steps, at });
  if (steps[at] === 'any-depth') addCursor(cursors, steps, at + 1);
}
