import type { Parent } from '../../fields/diff.js';
import { hash, hashValue } from '../../fields/hash.js';
import { field, isContainer, isObject, isZero, type Json, textField } from '../../fields/json.js';
import { isItem } from '../../fields/path.js';
import { isInsideCondition } from '../../shape/conditions.js';
import { type Area, areaOf } from '../../write/halves.js';
import type { Evidence } from '../evidence.js';
import { isSubtree, type Loss } from '../loss.js';
import { type Reason, SILENT, warning } from '../reason.js';

/** `rollingUpdate` has to go as `type` becomes `Recreate`, and one member of a schema's `oneOf` as another comes. */
function leavesUnion(loss: Loss, evidence: Evidence): boolean {
  const { path, area, how, parent } = loss;
  if (area === 'metadata' || how === 'replaced' || isItem(path.at(-1))) return false;
  const givesWay =
    evidence.additionsBeside(loss).length > 0 &&
    evidence.write.shape.unionOf(path).some((member) => field(parent.after, member) !== undefined);
  return givesWay || evidence.switches(path.slice(0, -1));
}

/** The names that both leave a list and arrive in it: a port that is renumbered has a new key and its old name. */
function rekeyedIn(parent: Parent, evidence: Evidence): ReadonlySet<string> {
  return evidence.remember('rekeyed', parent, ({ before: list, changes }) => {
    const gone = new Set(changes.map(({ before, after }) => (after === undefined ? textField(before, 'name') : '')));
    const come = changes.map(({ before, after }) => (before === undefined ? textField(after, 'name') : ''));
    return new Set(Array.isArray(list) ? come.filter((name) => name !== '' && gone.has(name)) : []);
  });
}

/** Hashes a value whatever the order of its keys, and each subtree in it on the way. */
function fingerprint(value: Json, seen?: Set<number>): number {
  if (!isContainer(value)) return hashValue(value);
  const parts = Object.entries(value).map(([key, inner]) => hash(key, `${fingerprint(inner, seen)}`));
  const whole = hash(parts.sort().join());
  seen?.add(whole);
  return whole;
}

/** What a write brings into one part of the object. */
function arrivalsIn(area: Area, evidence: Evidence): { subtrees: Set<number>; items: Map<string, Json> } {
  const subtrees = new Set<number>();
  const items = new Map<string, Json>();
  for (const { path, before, after = null, parent } of evidence.sets) {
    if (before !== undefined || !isContainer(after) || areaOf(path) !== area) continue;
    if (rekeyedIn(parent, evidence).has(textField(after, 'name'))) continue;
    fingerprint(after, subtrees);
    for (const item of isItem(path.at(-1)) ? [after] : Array.isArray(after) ? after : [])
      items.set(textField(item, 'name'), item);
  }
  return { subtrees, items };
}

/** A volume and its mount share a name and nothing else. */
function sharesMostFields(item: Json, other: Json | undefined): boolean {
  if (!isObject(item) || !isObject(other)) return false;
  const fields = Object.keys(item).filter((key) => key !== 'name' && !isZero(item[key]));
  return fields.filter((key) => Object.hasOwn(other, key)).length > fields.length / 2;
}

/** A typed client leaves out zero values, a condition's message comes and goes, and an upgrade renames a field. */
export const notLost: Reason = (loss, evidence) => {
  const { path, area, value, how, parent } = loss;
  const isRekeyed = area !== 'metadata' && rekeyedIn(parent, evidence).has(textField(value, 'name'));
  if (
    (how !== 'replaced' && evidence.isBlank(loss)) ||
    isInsideCondition(path) ||
    isRekeyed ||
    leavesUnion(loss, evidence)
  )
    return SILENT;
  if (!isSubtree(loss)) return undefined;
  const { subtrees, items } = evidence.remember('arrivals', area, () => arrivalsIn(area, evidence));
  if (subtrees.size > 0 && subtrees.has(fingerprint(value))) return SILENT;
  const lostItems = isItem(path.at(-1)) ? [value] : Array.isArray(value) ? value : [];
  const reappears = (item: Json): boolean =>
    textField(item, 'name') !== '' && sharesMostFields(item, items.get(textField(item, 'name')));
  return lostItems.length > 0 && lostItems.every(reappears) && evidence.ownersOf(loss).others.length > 0
    ? warning('moved', 'It moves to another list, and changes on the way.')
    : undefined;
};
