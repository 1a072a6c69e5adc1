import type { Change, Parent } from '../../fields/diff.js';
import { hash, hashValue } from '../../fields/hash.js';
import { field, isContainer, isObject, isZero, type Json, textField } from '../../fields/json.js';
import { isItem } from '../../fields/path.js';
import { isInsideCondition } from '../../shape/conditions.js';
import { once } from '../../text/collections.js';
import { type Area, areaOf } from '../../write/halves.js';
import { isSubtree } from '../loss.js';
import { excuse, type Reason, SILENT, warning } from '../reason.js';

/** A typed client leaves out `false`, `0`, `""` and `{}`, and means nothing by it. */
export const zeroValue: Reason = excuse(
  'zero-value',
  (evidence) => (loss) => loss.how !== 'replaced' && evidence.isBlank(loss),
);

/** A surviving condition's reason and message come and go with its state. */
export const conditionDetail: Reason = excuse('condition-detail', () => (loss) => isInsideCondition(loss.path));

/** `rollingUpdate` has to go as `type` becomes `Recreate`, and one member of a schema's `oneOf` as another comes. */
export const unionMember: Reason = excuse('union', (evidence) => (loss) => {
  const { path, area, how } = loss;
  if (area === 'metadata' || how === 'replaced' || isItem(path.at(-1))) return false;
  const [added] = evidence.additionsBeside(loss);
  const givesWay =
    added !== undefined &&
    evidence.write.shape.unionOf(path).some((member) => field(loss.parent.after, member) !== undefined);
  return givesWay || evidence.switches(path.slice(0, -1));
});

/** A port that is renumbered, or a flag with a new value, has a new key and its old name. */
export const rekeyed: Reason = excuse('rekeyed', () => {
  const addedNames = once(
    ({ changes }: Parent) =>
      new Set(changes.map(({ before, after }) => (before === undefined ? textField(after, 'name') : ''))),
  );
  return ({ path, area, value, parent }) => {
    const name = textField(value, 'name');
    return area !== 'metadata' && isItem(path.at(-1)) && name !== '' && addedNames(parent).has(name);
  };
});

/** Hashes a value whatever the order of its keys, and each subtree in it on the way. */
function fingerprint(value: Json, seen?: Set<number>): number {
  if (!isContainer(value)) return hashValue(value);
  const parts = Object.entries(value).map(([key, inner]) => hash(key, `${fingerprint(inner, seen)}`));
  const whole = hash(parts.sort().join());
  seen?.add(whole);
  return whole;
}

/** What a write brings into one part of the object. */
function arrivals(sets: readonly Change[]): { subtrees: Set<number>; items: Map<string, Json> } {
  const [subtrees, items] = [new Set<number>(), new Map<string, Json>()];
  for (const { path, before, after = null } of sets) {
    if (before !== undefined || !isContainer(after)) continue;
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

/** An upgrade gives a field a new name, or a sidecar becomes an init container. */
export const moved: Reason = {
  name: 'moved',
  judge({ sets }) {
    const arrivalsIn = once((area: Area) => arrivals(sets.filter(({ path }) => areaOf(path) === area)));
    return (loss) => {
      if (!isSubtree(loss)) return undefined;
      const { subtrees, items } = arrivalsIn(loss.area);
      if (subtrees.size > 0 && subtrees.has(fingerprint(loss.value))) return SILENT;
      const lostItems = isItem(loss.path.at(-1)) ? [loss.value] : Array.isArray(loss.value) ? loss.value : [];
      const reappears = (item: Json): boolean =>
        textField(item, 'name') !== '' && sharesMostFields(item, items.get(textField(item, 'name')));
      return lostItems.length > 0 && lostItems.every(reappears)
        ? warning('It moves to another list, and changes on the way.')
        : undefined;
    };
  },
};
