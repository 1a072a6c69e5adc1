import { equal, field, isContainer, isZero, type JsonObject, textField } from '../fields/json.js';
import { type PatchOperation, putBack, type Restoration, tryPatch } from '../fields/json-patch.js';
import { Locator } from '../fields/keyed-list.js';
import { counterpart, entriesOf } from '../fields/managed-fields.js';
import { Ownership } from '../fields/ownership.js';
import { formatPath } from '../fields/path.js';
import { reassign } from '../fields/reassign.js';
import { type Finding, WITHHELD } from '../findings/finding.js';
import { lostValuesOf } from '../findings/lost-values.js';
import { listed } from '../text/phrases.js';
import { splitApiVersion } from '../write/update.js';
import { Version } from '../write/write.js';
import { setManagedFields, withMarks } from './marks.js';

/** Restoring would be wrong or incomplete. Nothing has been sent. */
export class RestoreRefused extends Error {}

export type Recorded = Omit<Finding, 'schema' | 'rule' | 'mode' | 'stage'>;

const PICK_PATHS = 'Use --path to restore only some of the paths.';

/** The finding's values: all of them, or those at the `only` paths. */
export function valuesToRestore(finding: Recorded, only: readonly string[]): Restoration[] {
  const lost = lostValuesOf(finding).filter(({ text }) => only.length === 0 || only.includes(text));
  const unknown = only.filter((text) => !finding.paths.includes(text));
  if (unknown.length > 0)
    throw new RestoreRefused(`the finding has no path ${listed(unknown)}; it has ${listed(finding.paths)}`);
  const values = lost.flatMap(({ restoration }) => restoration ?? []);
  const missing = lost.filter(({ restoration }) => !restoration).map(({ text }) => text);
  const omitted = only.length === 0 ? (finding.omittedPaths ?? 0) : 0;
  if (missing.length + omitted === 0) return values;
  const why = WITHHELD[missing.length === 0 ? 'too-large' : (finding.withheld ?? 'redacted')];
  const advice = values.length > 0 ? ` ${PICK_PATHS}` : '';
  throw new RestoreRefused(`the values of ${listed(missing, 300, missing.length + omitted)} were ${why}.${advice}`);
}

/** Those of `values` that the object does not hold. */
export function stillLost(object: JsonObject, values: readonly Restoration[]): Restoration[] {
  const locator = new Locator();
  return values.filter(({ path, value }) => !equal(locator.valueAt(object, path), value));
}

function refuseFor(values: readonly Restoration[], problem: string): void {
  const paths = values.map(({ path }) => formatPath(path));
  if (paths.length > 0) throw new RestoreRefused(`${problem}: ${listed(paths, 300)}. ${PICK_PATHS}`);
}

/** The patch that puts the values back into the object as it is now. It is empty where they are all there. */
export function planRestore(live: JsonObject, finding: Recorded, values: readonly Restoration[]): PatchOperation[] {
  if (textField(live.metadata, 'uid') !== finding.object.uid) {
    throw new RestoreRefused('the object was made anew since the finding, or this is another cluster: its uid differs');
  }
  const locator = new Locator();
  const wanted = stillLost(live, values);
  // What the loss itself may have left behind is no newer value.
  const newer = wanted.filter(({ path }) => {
    const current = locator.valueAt(live, path);
    if (equal(current, field(finding.replacedBy, formatPath(path)))) return false;
    const mayBeLeftOver =
      current === undefined || current === '' || isContainer(current) || finding.reason === 'protected';
    return !(mayBeLeftOver && isZero(current));
  });
  refuseFor(newer, 'a newer value is in the way');
  const steps = putBack(live, wanted);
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
  values: readonly Restoration[],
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
export function planOwnership(live: JsonObject, finding: Recorded, values: readonly Restoration[]): PatchOperation[] {
  const { entries, marks, ownership: present } = new Version(live);
  // An applier may have moved on to an API version in which the paths differ.
  const former = entriesOf(finding.ownership ?? []).filter(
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
