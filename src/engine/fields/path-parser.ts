import { LRUCache } from 'lru-cache';
import { cached } from '../text/collections.js';
import { ANY_ITEM, isItem, type Path, type Step } from './path.js';

export class PathError extends Error {}

const QUOTED = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"`;
const NAME = String.raw`[\w*?-]+`;
const FIRST_FIELD = new RegExp(`(${NAME})`, 'y');
const FIELD = new RegExp(String.raw`\.(${NAME})`, 'y');
const QUOTED_FIELD = new RegExp(String.raw`\[(${QUOTED})\]`, 'y');
const STAR_ITEM = /\[\*\]/y;
const KEY = new RegExp(String.raw`\[(${NAME}|${QUOTED})=([\w./:@+*?-]+|${QUOTED})\]`, 'y');
const LIST_ENTRY = new RegExp(`(?:${QUOTED}|[^,"])+`, 'g');

function unquote(token = ''): string {
  return token.startsWith('"') ? (JSON.parse(token) as string) : token;
}

function advice(rest: string): string {
  if (/^\[\d+\]/.test(rest)) return 'name a list item by its key, as in containers[name=main]';
  return 'quote a key that holds dots or slashes, as in metadata.labels["example.com/team"]';
}

/** Reads what `formatPath` writes. Wildcards pass through as text, for the policy to interpret. */
export function parsePath(text: string): Path {
  const steps: Step[] = [];
  let position = 0;
  const take = (token: RegExp): RegExpExecArray | null => {
    token.lastIndex = position;
    const match = token.exec(text);
    if (match) position = token.lastIndex;
    return match;
  };
  do {
    const name = take(position === 0 ? FIRST_FIELD : FIELD) ?? take(QUOTED_FIELD);
    const key = name ? null : take(KEY);
    if (name) steps.push(unquote(name[1]));
    else if (key) addKey(steps, unquote(key[1]), unquote(key[2]));
    else if (take(STAR_ITEM)) steps.push(ANY_ITEM);
    else throw new PathError(`cannot read the path at character ${position + 1}: ${advice(text.slice(position))}`);
  } while (position < text.length);
  return steps;
}

function addKey(steps: Step[], name: string, value: string): void {
  const last = steps.at(-1);
  if (isItem(last) && last.names.length > 0) {
    steps[steps.length - 1] = { names: [...last.names, name], values: [...last.values, value] };
  } else steps.push({ names: [name], values: [value] });
}

function pathIfReadable(text: string): Path[] {
  try {
    return [parsePath(text.trim())];
  } catch {
    return [];
  }
}

/** The readable paths of a comma-separated list. One that cannot be read names nothing. */
export const parsePathList = (text: string): Path[] => (text.match(LIST_ENTRY) ?? []).flatMap(pathIfReadable);

const recorded = new LRUCache<string, Path>({ max: 2000 });

/** A path of a finding, or the empty one if it cannot be read. A log repeats a few paths, so they are kept. */
export const recordedPath = (text: string): Path => cached(recorded, text, () => pathIfReadable(text)[0] ?? []);
