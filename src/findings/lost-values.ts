import jsonPatch from 'fast-json-patch';
import { isContainer, type Json } from '../fields/json.js';
import type { PatchOperation, Restoration } from '../fields/json-patch.js';
import { isItem, type Path } from '../fields/path.js';
import { parsePathList } from '../fields/path-parser.js';
import type { Finding } from './finding.js';

/** One of a finding's paths. `restoration` is undefined where the finding holds no value for it. */
export interface LostValue {
  readonly text: string;
  readonly restoration: Restoration | undefined;
}

const isPosition = (token: string | undefined): boolean => /^\d+$/.test(token ?? '');

/** The operation as a restoration of `path`, if its pointer has that shape: the same names, and positions for items. */
function match(operation: PatchOperation & { value: Json }, path: Path): Restoration | undefined {
  const tokens = operation.path.split('/').slice(1).map(jsonPatch.unescapePathComponent);
  const last = path.length - 1;
  // Member 1 at position 1 reads like a field called 1. The map or list that it goes back into tells which it is.
  const isMember = !isContainer(operation.value) && String(operation.value) === path[last] && isPosition(tokens[last]);
  const inList = (at: number): boolean => isItem(path[at]) || (at === last && isMember);
  const fits =
    tokens.length === path.length && tokens.every((token, at) => (inList(at) ? isPosition(token) : token === path[at]));
  return fits ? { path, value: operation.value, index: inList(last) ? Number(tokens[last]) : undefined } : undefined;
}

/** Joins a finding's paths, which name list items by key, to its patch, which has the values. They share one order. */
export function lostValuesOf({ paths, restore = [] }: Pick<Finding, 'paths' | 'restore'>): LostValue[] {
  const operations = restore.filter((operation) => 'value' in operation);
  return paths.map((text) => {
    const [path = []] = parsePathList(text);
    for (const [at, operation] of operations.entries()) {
      const restoration = match(operation, path);
      if (!restoration) continue;
      operations.splice(at, 1);
      return { text, restoration };
    }
    return { text, restoration: undefined };
  });
}
