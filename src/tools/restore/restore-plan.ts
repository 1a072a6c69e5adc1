import { equal, field, isObject, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import { type PatchOperation, putBack, tryPatch } from '../../engine/fields/json-patch.js';
import { Locator } from '../../engine/fields/keyed-list.js';
import { counterpart, entriesOf } from '../../engine/fields/managed-fields.js';
import { Ownership } from '../../engine/fields/ownership.js';
import { pathKey } from '../../engine/fields/path.js';
import { reassign } from '../../engine/fields/reassign.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { RESTORE_MANAGER } from '../../engine/policy/built-in.js';
import { countPaths, setManagedFields, withMarks } from '../../engine/repair/marks.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { keyOf, type Mark } from '../../engine/write/marks.js';
import { Version } from '../../engine/write/version.js';
import { pathsOf, type Value } from './restorable.js';

/** Restoring would be wrong or incomplete. Nothing has been sent. */
export class RestoreRefused extends Error {}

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
  /** The values that the patch puts back. */
  readonly placed: readonly Value[];
  /** Why others cannot go back, as phrases. */
  readonly obstacles: readonly string[];
}

/** What can go back into the object as it is now. It overwrites only what the loss itself left behind. */
export function planRestore(live: JsonObject, finding: StoredFinding, values: readonly Value[]): Plan {
  if (textField(live.metadata, 'uid') !== finding.object.uid) {
    throw new RestoreRefused('the object was made anew since the finding, or this is another cluster: its uid differs');
  }
  const locator = new Locator();
  const [free, taken] = [[] as Value[], [] as Value[]];
  for (const value of stillLost(live, values)) {
    const current = locator.valueAt(live, value.path);
    if (current === undefined) free.push(value);
    // An item that is there in part is replaced where it stands.
    else if (value.mayReplace.some((left) => equal(left, current))) free.push({ ...value, index: undefined });
    else taken.push(value);
  }
  const steps = putBack(live, free);
  const sourcesOf = (fit: boolean): Value[] =>
    steps.flatMap(({ operations, source }) => (operations.length > 0 === fit ? source : []));
  const patch = steps.flatMap(({ operations }) => operations);
  if (!tryPatch(live, patch)) throw new RestoreRefused('the patch does not apply to the object as it is now');
  const problems = {
    'a newer value is in the way': taken,
    'the list item or map that held the value is gone': sourcesOf(false),
  };
  const obstacles = Object.entries(problems).flatMap(([why, own]) => (own.length > 0 ? `${why}: ${pathsOf(own)}` : []));
  return { patch, placed: sourcesOf(true), obstacles };
}

function markOf({ user, manager, owners, object }: StoredFinding, values: readonly Value[]): Mark {
  const own = owners.every((owner) => owner === manager);
  return {
    user,
    manager,
    own,
    version: splitApiVersion(object.apiVersion).version,
    paths: values.map(({ path }) => path),
  };
}

/** The patch that marks the values as lost by the finding's user. It is empty where the object can bear no mark. */
export function planMark(
  live: JsonObject,
  finding: StoredFinding,
  values: readonly Value[],
  newest: string,
): PatchOperation[] {
  const { tracked, marks, managedFields } = new Version(live);
  const all = withMarks(marks.all, [markOf(finding, values)]);
  return tracked && values.length > 0 ? [setManagedFields(managedFields, all, newest)] : [];
}

/**
 * The patch that hands restored values to their old owners, or an applier could neither change nor prune them. It also
 * takes off the mark those that are `refused`. It goes by the object alone, so a second run finishes what a first left.
 */
export function planOwnership(
  live: JsonObject,
  finding: StoredFinding,
  values: readonly Value[],
  refused: readonly Value[],
): PatchOperation[] {
  const version = new Version(live);
  const { entries, marks, managedFields, ownership: present } = version;
  // An applier may have moved on to an API version in which the paths differ.
  const former = entriesOf((finding.exact ?? finding).ownership ?? []).filter(
    (entry) => (counterpart(entry, entries) ?? entry).apiVersion === entry.apiVersion,
  );
  const [ownership, changed] = [Ownership.of(former), new Set(stillLost(live, values))];
  const paths = values
    .filter((value) => !changed.has(value))
    .map(({ path }) => path)
    .filter((path) => version.ownersOf(path).includes(RESTORE_MANAGER) && ownership.at(path).claims.length > 0);
  const [key, spent] = [keyOf(markOf(finding, [])), new Set(refused.map(({ path }) => pathKey(path)))];
  const left = marks.all.map((mark) => ({
    ...mark,
    paths: mark.paths.filter((path) => keyOf(mark) !== key || !spent.has(pathKey(path))),
  }));
  if (paths.length === 0 && countPaths(left) === countPaths(marks.all)) return [];
  return [
    setManagedFields(
      paths.length > 0 ? reassign(present, ownership, paths) : managedFields,
      withMarks([], left),
      marks.apiVersion,
    ),
  ];
}
