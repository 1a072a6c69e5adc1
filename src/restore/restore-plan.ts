import { equal, field, isContainer, isObject, isZero, type Json, type JsonObject, textField } from '../fields/json.js';
import { type PatchOperation, putBack, tryPatch } from '../fields/json-patch.js';
import { Locator } from '../fields/keyed-list.js';
import { counterpart, entriesOf } from '../fields/managed-fields.js';
import { Ownership } from '../fields/ownership.js';
import { formatPath } from '../fields/path.js';
import { reassign } from '../fields/reassign.js';
import { setManagedFields, withMarks } from '../repair/marks.js';
import { listed } from '../text/phrases.js';
import { splitApiVersion } from '../write/update.js';
import { Version } from '../write/version.js';
import type { Recorded, Value } from './restorable.js';

/** Restoring would be wrong or incomplete. Nothing has been sent. */
export class RestoreRefused extends Error {}

const PICK_PATHS = 'Use --path to restore only some of the paths.';

function isPartOf(part: Json | undefined, whole: Json | undefined): boolean {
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

function refuseFor(values: readonly Value[], problem: string): void {
  const paths = values.map(({ path }) => formatPath(path));
  if (paths.length > 0) throw new RestoreRefused(`${problem}: ${listed(paths, 300)}. ${PICK_PATHS}`);
}

/** The patch that puts the values back into the object as it is now. It is empty where they are all there. */
export function planRestore(live: JsonObject, finding: Recorded, values: readonly Value[]): PatchOperation[] {
  if (textField(live.metadata, 'uid') !== finding.object.uid) {
    throw new RestoreRefused('the object was made anew since the finding, or this is another cluster: its uid differs');
  }
  const locator = new Locator();
  const wanted = stillLost(live, values);
  // What the loss itself may have left behind is no newer value.
  const newer = wanted.filter(({ path, mayReplace }) => {
    const current = locator.valueAt(live, path);
    if (mayReplace.some((left) => equal(left, current))) return false;
    const mayBeLeftOver =
      current === undefined || current === '' || isContainer(current) || finding.reason === 'protected';
    return !(mayBeLeftOver && isZero(current));
  });
  refuseFor(newer, 'a newer value is in the way');
  // An item that is there in part is replaced where it stands.
  const steps = putBack(
    live,
    wanted.map((value) => (locator.valueAt(live, value.path) === undefined ? value : { ...value, index: undefined })),
  );
  const placeless = steps.filter(({ operations }) => operations.length === 0).map(({ source }) => source);
  refuseFor(placeless, 'the list item or map that held the value is gone');
  const patch = steps.flatMap(({ operations }) => operations);
  if (!tryPatch(live, patch)) throw new RestoreRefused('the patch does not apply to the object as it is now');
  return patch;
}

/** The patch that marks the values as lost by the finding's user. It is empty where the object can bear no mark. */
export function planMark(
  live: JsonObject,
  { user, manager, owners, object }: Recorded,
  values: readonly Value[],
): PatchOperation[] {
  const { tracked, marks, managedFields } = new Version(live);
  const own = owners.every((owner) => owner === manager);
  const mark = {
    user,
    manager,
    own,
    version: splitApiVersion(object.apiVersion).version,
    paths: values.map(({ path }) => path),
  };
  return tracked ? [setManagedFields(live, managedFields, withMarks(marks.all, [mark]))] : [];
}

/** The patch that hands restored values to their old owners. Otherwise an applier could neither change nor prune them. */
export function planOwnership(live: JsonObject, finding: Recorded, values: readonly Value[]): PatchOperation[] {
  const { entries, marks, ownership: present } = new Version(live);
  // An applier may have moved on to an API version in which the paths differ.
  const former = entriesOf((finding.exact ?? finding).ownership ?? []).filter(
    (entry) => (counterpart(entry, entries) ?? entry).apiVersion === entry.apiVersion,
  );
  const ownership = Ownership.of(former);
  const changed = new Set(stillLost(live, values));
  const paths = values
    .filter((value) => !changed.has(value) && ownership.at(value.path).claims.length > 0)
    .map(({ path }) => path);
  return paths.length > 0 && entries.length > 0
    ? [setManagedFields(live, reassign(present, ownership, paths), marks.all)]
    : [];
}
