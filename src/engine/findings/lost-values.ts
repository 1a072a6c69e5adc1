import jsonPatch from 'fast-json-patch';
import { isContainer, type Json } from '../fields/json.js';
import { type PatchOperation, putBack, type Restoration, restorationsOf } from '../fields/json-patch.js';
import { stringifyExact } from '../fields/json-text.js';
import { Locator, stepTo } from '../fields/keyed-list.js';
import { Ownership } from '../fields/ownership.js';
import { formatPath, isItem, type Path } from '../fields/path.js';
import { recordedPath } from '../fields/path-parser.js';
import { reassign } from '../fields/reassign.js';
import { isOutOfReach, type Loss } from '../loss/loss.js';
import type { Masking } from '../policy/masking.js';
import { unique } from '../text/collections.js';
import { clip } from '../text/phrases.js';
import type { Write } from '../write/write.js';
import type { LostValues, MaskedValue } from './finding.js';

// Together these keep a line under 256 KiB, where log stores begin to refuse lines.
const MAX_PATHS = 500;
const PATH_BYTES = 48 * 1024;
const VALUE_BYTES = 160 * 1024;
const OWNERSHIP_BYTES = 32 * 1024;
const ORDER_BYTES = 8 * 1024;
const ONE_PATH_BYTES = 2048;

export const bytesOf = (value: unknown): number => Buffer.byteLength(stringifyExact(value));

/** The longest part of a path that fits, so that it still parses. */
function pathText(path: Path): string {
  const text = formatPath(path);
  if (Buffer.byteLength(text) <= ONE_PATH_BYTES) return text;
  return path.length > 1 ? pathText(path.slice(0, -1)) : formatPath([clip(String(path[0]), 256)]);
}

/** As many of the paths as fit, out of `total`. */
export function recordPaths(paths: readonly Path[], masking: Masking, total = paths.length): LostValues {
  const texts: string[] = [];
  let room = PATH_BYTES;
  for (const path of paths.slice(0, MAX_PATHS)) {
    const text = pathText(masking.path(path));
    room -= bytesOf(text);
    if (room < 0) break;
    texts.push(text);
  }
  return { paths: unique(texts), ...(texts.length < total && { omittedPaths: total - texts.length }) };
}

/** One of a finding's paths, beside its value. `restoration` is undefined where the finding holds none. */
export interface LostValue {
  readonly text: string;
  readonly path: Path;
  readonly restoration?: Restoration;
  readonly isMasked?: boolean;
}

function orderAround(losses: readonly Loss[], masking: Masking): LostValues['order'] {
  const order: Record<string, string[]> = {};
  for (const { path, parent } of losses) {
    const step = path.at(-1);
    const list = path.slice(0, -1);
    if (!isItem(step) || !Array.isArray(parent.before)) continue;
    const itemText = (item: Json): string => formatPath(masking.path([...list, stepTo(item, step.names)]).slice(-1));
    order[formatPath(list)] ??= parent.before.map(itemText);
  }
  return Object.keys(order).length > 0 && bytesOf(order) <= ORDER_BYTES ? order : undefined;
}

/** As much of the lost values as the store may keep, and fits. Whole ones come first, in the patch's order. */
export function recordLosses(
  write: Write,
  losses: readonly Loss[],
  masking: Masking,
): { exact: LostValues; parts: LostValue[] } {
  const whole: Loss[] = [];
  const partial: Loss[] = [];
  const others: Path[] = [];
  const replaced: [string, Json][] = [];
  const locator = new Locator();
  let withheld: LostValues['withheld'];
  let pathRoom = PATH_BYTES;
  let valueRoom = VALUE_BYTES;
  for (const loss of losses.slice(0, MAX_PATHS)) {
    const { path } = loss;
    const left = loss.how === 'emptied' ? locator.valueAt(write.update.after, path) : loss.left;
    const withhold = (why: LostValues['withheld']): void => {
      others.push(path);
      withheld ??= why;
    };
    if (isOutOfReach(loss)) withhold(loss.sign);
    else if (masking.isRedacted(path) || masking.path(path) !== path) withhold('redacted');
    else {
      const value = masking.view(path, loss.value);
      const pathSize = bytesOf(formatPath(path));
      const size = 2 * pathSize + bytesOf(value) + (left === undefined ? 0 : pathSize + bytesOf(left)) + 64;
      if (pathSize > Math.min(pathRoom, ONE_PATH_BYTES) || size > valueRoom) {
        withhold('too-large');
        continue;
      }
      pathRoom -= pathSize;
      valueRoom -= size;
      if (value === loss.value) whole.push(loss);
      else partial.push({ ...loss, value });
      if (left !== undefined) replaced.push([formatPath(path), masking.view(path, left)]);
    }
  }

  const steps = putBack(write.update.after, restorationsOf(whole));
  const placed = steps.flatMap(({ operations, source }) => (operations.length > 0 ? source : []));
  const unplaced = steps.flatMap(({ operations, source }) => (operations.length > 0 ? [] : [source.path]));
  const masked = restorationsOf(partial);
  const kept = [...placed, ...masked];
  const parts: LostValue[] = [
    ...kept.map((restoration) => ({ text: formatPath(restoration.path), path: restoration.path, restoration })),
    ...[...unplaced, ...others].map((path) => ({ text: formatPath(path), path })),
  ];
  const pathsOf = (some: readonly { readonly path: Path }[]): Path[] => some.map(({ path }) => path);
  const ownership = reassign(Ownership.of([]), write.formerOwners.byPath, pathsOf(placed));
  const order = orderAround([...whole, ...partial], masking);
  if (masked.length > 0) withheld ??= 'redacted';
  const exact: LostValues = {
    ...recordPaths(pathsOf(parts), masking, losses.length),
    ...(placed.length > 0 && { restore: steps.flatMap(({ operations }) => operations) }),
    ...(masked.length > 0 && { masked: masked.map((each) => ({ ...each, path: formatPath(each.path) })) }),
    ...(kept.length > 0 && { replacedBy: Object.fromEntries(replaced) }),
    ...(ownership.length > 0 && bytesOf(ownership) <= OWNERSHIP_BYTES && { ownership }),
    ...(order && { order }),
    ...(withheld && { withheld }),
  };
  return { exact, parts };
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

/** A path's text spells a member of a set as it does a field. Only a member has a position. */
function lostValue(text: string, restoration: Restoration, isMasked: boolean): LostValue {
  const last = restoration.path.at(-1);
  const isMember = restoration.index !== undefined && typeof last === 'string';
  return {
    text,
    path: isMember ? restoration.path.with(-1, stepTo(last, [])) : restoration.path,
    restoration,
    isMasked,
  };
}

/** Joins a finding's paths, which name list items by key, to its patch, which has the values. They share one order. */
export function lostValuesOf({ paths, restore = [], masked = [] }: LostValues): LostValue[] {
  const operations = restore.filter((operation) => 'value' in operation);
  const views = new Map<string, MaskedValue>();
  for (const view of masked) views.set(view.path, view);
  return paths.map((text) => {
    const path = recordedPath(text);
    const view = views.get(text);
    if (view) return lostValue(text, { path, value: view.value, index: view.index }, true);
    for (const [at, operation] of operations.entries()) {
      const restoration = match(operation, path);
      if (!restoration) continue;
      operations.splice(at, 1);
      return lostValue(text, restoration, false);
    }
    return { text, path };
  });
}
