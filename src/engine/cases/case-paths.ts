import { ANY_ITEM, formatPath, HIDDEN_KEY, isItem, type Path, type Step } from '../fields/path.js';
import { escapeGlob } from '../policy/patterns.js';
import type { Harm } from '../policy/vocabulary.js';
import { groupBy, unique } from '../text/collections.js';
import type { FindingPath } from './recorded.js';

/** What became of a path, the least pressing first. `expected` is unanswered, and only info. */
const STATES = ['expected', 'allowed', 'protected', 'open'] as const;
export type PathState = (typeof STATES)[number];

export interface SeenPath {
  readonly text: string;
  readonly path: Path;
  state: PathState;
  /** What a `protect` entry for it would be against. With none, it cannot be protected. */
  readonly harms: Set<Harm>;
  /** The lowest and highest hash of its objects. Paths with the same two are taken to have the same objects. */
  least: number;
  most: number;
}

/** Past this, paths are kept with `[*]` for their keys, and past twice this they are left out. */
const MAX_EXACT = 500;

const isKeyed = (step: Step): boolean => isItem(step) && step.names.length > 0;
const shapeOf = (path: Path): Path => path.map((step) => (isKeyed(step) ? ANY_ITEM : step));

const literalKey = (key: string): string => (key === HIDDEN_KEY ? key : escapeGlob(key));

export function literal(step: Step): Step {
  if (step === ANY_ITEM) return step;
  return isItem(step) ? { names: step.names, values: step.values.map(literalKey) } : literalKey(step);
}

/** The paths of one case. */
export class CasePaths {
  /** No finding left paths out, and there was room for all. */
  isComplete = true;
  /** Breadth has opened the paths that are only info. */
  isBroad = false;
  private readonly byText = new Map<string, SeenPath>();

  get all(): SeenPath[] {
    return [...this.byText.values()];
  }

  add(part: FindingPath, object: number, state: PathState, harm: Harm | undefined): void {
    const path = this.byText.size < MAX_EXACT || this.byText.has(part.text) ? part.path : shapeOf(part.path);
    const text = path === part.path ? part.text : formatPath(path);
    const seen = this.byText.get(text) ?? { text, path, state, harms: new Set<Harm>(), least: object, most: object };
    if (path.length > 0 && this.byText.size < 2 * MAX_EXACT) this.byText.set(text, seen);
    else if (!this.byText.has(text)) this.isComplete = false;
    if (STATES.indexOf(state) > STATES.indexOf(seen.state)) seen.state = state;
    if (harm) seen.harms.add(harm);
    seen.least = Math.min(seen.least, object);
    seen.most = Math.max(seen.most, object);
  }

  get open(): SeenPath[] {
    return this.all.filter(({ state }) => state === 'open' || (this.isBroad && state === 'expected'));
  }

  /** The open paths or, with none, the others that were no mere `info` or, failing those too, all. */
  get pressing(): SeenPath[] {
    const { all } = this;
    const choices = [this.open, all.filter(({ state }) => state !== 'expected')];
    return choices.find(({ length }) => length > 0) ?? all;
  }
}

/** Paths as a policy takes them. List keys that differ between the objects of `among` become `[*]`. */
export function patternsOf(paths: readonly SeenPath[], among = paths): string[] {
  const shapeKey = ({ path }: SeenPath): string => formatPath(shapeOf(path));
  const siblings = groupBy(among, shapeKey);
  const patterns = [...groupBy(paths, shapeKey)].flatMap(([shape, own]) => {
    const alike = [...own, ...(siblings.get(shape) ?? [])];
    const varies = (keyOf: (seen: SeenPath) => string): boolean => unique(alike.map(keyOf)).length > 1;
    const objectsDiffer = varies(({ least, most }) => `${least} ${most}`);
    const differs = own[0]?.path.map(
      (_step, at) => objectsDiffer && varies(({ path }) => formatPath(path.slice(at, at + 1))),
    );
    return own.map(({ path }) => formatPath(path.map((step, at) => (differs?.[at] ? ANY_ITEM : literal(step)))));
  });
  return unique(patterns).sort();
}
