import type { Change, Parent } from '../fields/diff.js';
import { formatPath } from '../fields/path.js';
import type { Evidence, Fact } from './evidence.js';
import type { Loss } from './losses.js';

const swapsText = ({ before, after }: Change): boolean =>
  typeof before === 'string' && typeof after === 'string' && after !== '';

/** The maps in which a field that the policy knows as a discriminator changes. */
export const switchedMaps: Fact<void, Set<string>> = ({ scene }) => {
  const switches = scene.effects.sets.filter(
    (change) => swapsText(change) && scene.policy.fields.discriminators(String(change.path.at(-1))),
  );
  return new Set(switches.map(({ path }) => formatPath(path.slice(0, -1))));
};

const valuesLeftIn: Fact<Parent, Set<string>> = (_evidence, { changes }) =>
  new Set(changes.filter(swapsText).map(({ before }) => String(before).toLowerCase()));

/** `s3BucketRef` gives `s3`, `s3bucket` and `s3bucketref`. */
function leadingWords(name: string): string[] {
  return [...name.slice(0, 64).matchAll(/(?<=.)(?=[A-Z]|$)/g)].map(({ index }) => name.slice(0, index).toLowerCase());
}

/** The loss is a union's old member: its map's discriminator changes, or a sibling's old value named it. */
export function isSwitchedOut(loss: Loss, evidence: Evidence): boolean {
  const name = loss.path.at(-1);
  if (typeof name !== 'string' || loss.area === 'metadata' || loss.path[0] === 'data') return false;
  const [maps, left] = [evidence.know(switchedMaps), evidence.know(valuesLeftIn, loss.parent)];
  if (maps.size > 0 && maps.has(formatPath(loss.path.slice(0, -1)))) return true;
  return left.size > 0 && leadingWords(name).some((words) => left.has(words));
}

/** A discriminator changes further up, as when a Service's new `type` takes each port's `nodePort` away. */
export function liesUnderSwitch({ path }: Loss, evidence: Evidence): boolean {
  const maps = evidence.know(switchedMaps);
  return maps.size > 0 && path.some((_step, at) => maps.has(formatPath(path.slice(0, at))));
}
