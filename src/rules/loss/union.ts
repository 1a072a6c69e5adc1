import type { Parent } from '../../fields/diff.js';
import type { Evidence, Fact } from './evidence.js';
import type { Loss } from './losses.js';

interface Switches {
  /** A field that the policy knows as a discriminator changed. */
  readonly named: boolean;
  /** The old values of the sibling strings that changed: `type: RollingUpdate` picks `rollingUpdate`. */
  readonly left: ReadonlySet<string>;
}

const switchesIn: Fact<Parent, Switches> = ({ scene }, { changes }) => {
  const switched = changes.filter(
    ({ before, after }) => typeof before === 'string' && typeof after === 'string' && after,
  );
  return {
    named: switched.some(({ path }) => scene.policy.fields.discriminators(String(path.at(-1)))),
    left: new Set(switched.map(({ before }) => String(before).toLowerCase())),
  };
};

/** The loss is a union's old member, which has to go as the discriminator changes. */
export function isSwitchedOut(loss: Loss, evidence: Evidence): boolean {
  const name = loss.path.at(-1);
  if (typeof name !== 'string' || loss.area === 'metadata' || loss.path[0] === 'data') return false;
  const { named, left } = evidence.know(switchesIn, loss.parent);
  return named || left.has(name.toLowerCase());
}
