import type { Parent } from '../../engine/fields/diff.js';
import { difference } from '../../engine/fields/fields-v1.js';
import { equal, field, isObject, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import { type PatchOperation, putBack, restorationsOf, tryPatch } from '../../engine/fields/json-patch.js';
import { itemOf, Locator, stepTo } from '../../engine/fields/keyed-list.js';
import type { Entry } from '../../engine/fields/managed-fields.js';
import { counterpart, entriesOf } from '../../engine/fields/managed-fields.js';
import { Ownership } from '../../engine/fields/ownership.js';
import type { Path } from '../../engine/fields/path.js';
import { formatPath, isItem } from '../../engine/fields/path.js';
import { recordedPath } from '../../engine/fields/path-parser.js';
import { reassign, setOwners } from '../../engine/fields/reassign.js';
import type { LostValues, StoredFinding } from '../../engine/findings/finding.js';
import { RESTORE_MANAGER } from '../../engine/policy/built-in.js';
import { groupBy, once } from '../../engine/text/collections.js';
import { Version } from '../../engine/write/version.js';
import { pathsOf, type Value } from './restorable.js';

/** Restoring would be wrong or incomplete. Nothing has been sent. */
export class RestoreRefused extends Error {}

const PARENT_IS_GONE = 'the list item or map that held the value is gone';

export function isPartOf(part: Json | undefined, whole: Json | undefined): boolean {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((item) => whole.some((other) => isPartOf(item, other)));
  return isObject(part)
    ? Object.entries(part).every(([key, inner]) => isPartOf(inner ?? undefined, field(whole, key)))
    : part === whole;
}

/** Those of `values` that the object does not hold. */
export function stillLost(object: JsonObject, values: readonly Value[]): Value[] {
  const locator = new Locator();
  return values.filter(
    ({ path, value, isPartial }) => !(isPartial ? isPartOf : equal)(value, locator.valueAt(object, path)),
  );
}

export interface Plan {
  readonly patch: PatchOperation[];
  /** The values that the patch puts back, each with what it takes the place of. */
  readonly placed: readonly (Value & { readonly replaces?: Json })[];
  /** Why others cannot go back, as phrases. */
  readonly obstacles: readonly string[];
}

/** A path's text spells a member of a set as it does a field. What it meets in the object tells which it is. */
function pathIn(live: JsonObject, { path, index }: Value, locator: Locator): Path {
  const last = path.at(-1);
  const isMember =
    index !== undefined && typeof last === 'string' && !isObject(locator.valueAt(live, path.slice(0, -1)));
  return isMember ? path.with(-1, stepTo(last, [])) : path;
}

/** A list may have changed since the loss, so an item's old neighbours count for more than its old position. */
function besideNeighbours(live: JsonObject, values: readonly Value[], { order = {} }: LostValues): Value[] {
  const locator = new Locator();
  const parentAt = once((list: string): Parent => {
    const steps = (order[list] ?? []).flatMap((item) => recordedPath(list + item).at(-1) ?? []);
    const now = locator.valueAt(live, recordedPath(list));
    const before = steps.map((step) => (isItem(step) ? itemOf(step) : step));
    return { before, after: Array.isArray(now) ? now : [], changes: [] };
  });
  const items = values.filter(({ index }) => index !== undefined);
  const places = restorationsOf(
    items.map((item) => ({
      ...item,
      path: pathIn(live, item, locator),
      parent: parentAt(formatPath(item.path.slice(0, -1))),
    })),
  );
  const placed = items.map((item, at) => ({ ...item, index: places[at]?.index ?? item.index }));
  return [...values.filter(({ index }) => index === undefined), ...placed];
}

/** What can go back into the object as it is now. It overwrites only what the loss itself left behind. */
export function planRestore(live: JsonObject, finding: StoredFinding, values: readonly Value[]): Plan {
  // What a recreate shed belongs to whichever object has the name now.
  if (finding.rule !== 'recreate' && textField(live.metadata, 'uid') !== finding.object.uid) {
    throw new RestoreRefused('the object was made anew since the finding, or this is another cluster: its uid differs');
  }
  const locator = new Locator();
  const obstacleTo = ({ path, mayReplace, wasSetSince }: Value): string | undefined => {
    const current = locator.valueAt(live, path);
    if (current !== undefined && !mayReplace.some((left) => equal(left, current))) return 'a newer value is in the way';
    if (current === undefined && finding.rule === 'overwrite')
      return 'the value that overwrote it has since been removed';
    if (wasSetSince) return 'it was set again after this loss, and then removed';
    // Only a top-level field, or a section of metadata, goes with its last entry.
    const mayLackParent = path.length <= (path[0] === 'metadata' ? 3 : 2);
    return mayLackParent || locator.valueAt(live, path.slice(0, -1)) !== undefined ? undefined : PARENT_IS_GONE;
  };
  const byObstacle = groupBy(stillLost(live, values), obstacleTo);
  const free = (byObstacle.get(undefined) ?? []).map((value) => {
    const replaces = locator.valueAt(live, value.path);
    // An item that is there in part is replaced where it stands.
    return replaces === undefined ? value : { ...value, replaces, index: undefined };
  });
  const steps = putBack(live, besideNeighbours(live, free, finding.exact ?? finding));
  const sourcesOf = (fit: boolean): Value[] =>
    steps.flatMap(({ operations, source }) => (operations.length > 0 === fit ? source : []));
  const patch = steps.flatMap(({ operations }) => operations);
  if (!tryPatch(live, patch)) throw new RestoreRefused('the patch does not apply to the object as it is now');
  const obstacles = [...byObstacle, [PARENT_IS_GONE, sourcesOf(false)] as const].flatMap(([why, own]) =>
    why && own.length > 0 ? `${why}: ${pathsOf(own)}` : [],
  );
  return { patch, placed: sourcesOf(true), obstacles };
}

/**
 * The patch that hands restored values to their old owners, or an applier could neither change nor prune them. It goes
 * by the object alone, so a second run finishes what a first left.
 */
export function planOwnership(live: JsonObject, finding: StoredFinding, values: readonly Value[]): PatchOperation[] {
  const version = new Version(live);
  const { entries, managedFields } = version;
  // An applier may have moved on to an API version in which the paths differ.
  const former = Ownership.of(
    entriesOf((finding.exact ?? finding).ownership ?? []).filter(
      (entry) => (counterpart(entry, entries) ?? entry).apiVersion === entry.apiVersion,
    ),
  );
  const locator = new Locator();
  const changed = new Set(stillLost(live, values));
  const paths = values
    .filter((value) => !changed.has(value))
    .map((value) => pathIn(live, value, locator))
    .filter((path) => version.ownersOf(path).includes(RESTORE_MANAGER) && former.at(path).claims.length > 0);
  if (paths.length === 0) return [];
  const owners = entriesOf(reassign(version.ownership, former, paths));
  const others = owners.filter(({ manager }) => manager !== RESTORE_MANAGER);
  // It may be left with the maps that it made, around the others' values.
  const ownsMore = ({ fields }: Entry): boolean =>
    Object.keys(others.reduce((left, other) => difference(left, other.fields) ?? {}, fields)).length > 0;
  const kept = owners.filter((entry) => others.includes(entry) || ownsMore(entry));
  return [
    setOwners(
      managedFields,
      kept.map(({ source }) => source),
    ),
  ];
}
