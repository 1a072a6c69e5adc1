import type { Change, Parent } from '../fields/diff.js';
import { isItem } from '../fields/path.js';
import type { Scene } from '../rules/scene.js';
import { type Area, areaOf } from '../write/halves.js';
import type { Loss } from './losses.js';

/** Whose a loss was, leaf by leaf. A leaf that the writer shares with others counts as its own. */
export interface Stake {
  readonly owners: readonly string[];
  /** The owners of the leaves that are not the writer's. */
  readonly others: readonly string[];
}

/** Something worked out about a write at most once for each subject, so that thousands of losses stay linear. */
export type Fact<Subject, Value> = (evidence: Evidence, subject: Subject) => Value;

/** What the reasons share while they judge the losses of one write. */
export class Evidence {
  readonly scene: Scene;
  private readonly facts = new Map<unknown, Map<unknown, unknown>>();

  constructor(scene: Scene) {
    this.scene = scene;
  }

  get losses(): readonly Loss[] {
    return this.scene.effects.losses;
  }

  know<Value>(fact: Fact<void, Value>): Value;
  know<Subject, Value>(fact: Fact<Subject, Value>, subject: Subject): Value;
  know<Subject, Value>(fact: Fact<Subject, Value>, subject?: Subject): Value {
    const known = this.facts.get(fact) ?? new Map<unknown, unknown>();
    if (known.has(subject)) return known.get(subject) as Value;
    const value = fact(this, subject as Subject);
    this.facts.set(fact, known.set(subject, value));
    return value;
  }

  stake(loss: Loss): Stake {
    return this.know(writersStake, loss);
  }

  /** The loss's stake, were the writer any of the managers that `isWriter` accepts. */
  stakeOf(loss: Loss, isWriter: (manager: string) => boolean): Stake {
    const owners = new Set<string>();
    const others = new Set<string>();
    this.scene.write.stored.ownership.at(loss.path).eachLeaf(loss.value, (entries) => {
      const foreign = !entries.some((entry) => isWriter(entry.manager));
      for (const { manager } of entries) {
        owners.add(manager);
        if (foreign) others.add(manager);
      }
    });
    return { owners: [...owners], others: [...others] };
  }
}

function writersStake(evidence: Evidence, loss: Loss): Stake {
  const { writer, policy } = evidence.scene;
  if (!writer.manager) return evidence.stakeOf(loss, () => false);
  if (rewritesItsList(evidence, loss)) return evidence.stakeOf(loss, (manager) => manager === writer.manager);
  return evidence.stakeOf(loss, (manager) => policy.sameManager(manager, writer.manager));
}

/** What the write sets that counts against a loss in `area`: values that someone owns afterwards. */
export const setsAgainst: Fact<Area, Change[]> = ({ scene: { write, effects } }, area) =>
  effects.sets.filter(
    ({ path }) =>
      (area === 'status' || areaOf(path) !== 'status') &&
      (!write.incoming.tracked || write.incoming.ownership.at(path).claims.length > 0),
  );

export const additionsTo: Fact<Parent, Change[]> = (_evidence, parent) =>
  parent.changes.filter((change) => change.before === undefined);

export const lossesIn: Fact<Parent, readonly Loss[]> = (evidence, parent) =>
  evidence.know(lossesByParent).get(parent) ?? [];

const lossesByParent: Fact<void, Map<Parent, Loss[]>> = ({ losses }) => {
  const groups = new Map<Parent, Loss[]>();
  for (const loss of losses) {
    const group = groups.get(loss.parent);
    if (group) group.push(loss);
    else groups.set(loss.parent, [loss]);
  }
  return groups;
};

/** A person's patch that sends a whole list drops the items that the person did not repeat. */
export function rewritesItsList(evidence: Evidence, loss: Loss): boolean {
  const { policy, writer } = evidence.scene;
  if (!policy.managers.listRewriting(writer.manager)) return false;
  if (loss.how === 'overwritten') return Array.isArray(loss.value);
  return isItem(loss.path.at(-1)) && evidence.know(additionsTo, loss.parent).length > 0;
}

export function isCondition({ path, area }: Loss): boolean {
  return area === 'status' && path.at(-2) === 'conditions' && isItem(path.at(-1));
}

/** Half or more of the list that held this condition survives. */
export function mostConditionsSurvive(evidence: Evidence, loss: Loss): boolean {
  const { before } = loss.parent;
  return Array.isArray(before) && evidence.know(lossesIn, loss.parent).length <= before.length / 2;
}
