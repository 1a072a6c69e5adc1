import { LRUCache } from 'lru-cache';
import { History } from '../history/history.js';
import type { Behaviour, Policy } from '../policy/policy.js';
import type { RuleId } from '../policy/vocabulary.js';
import { ALL_RULES } from '../rules/all-rules.js';
import type { Observation, Rule } from '../rules/rule.js';
import { Scene } from '../rules/scene.js';
import type { Update, Vantage } from '../write/update.js';
import { Write } from '../write/write.js';
import { type Decision, decide, type Fault, type Item, NOTHING_TO_SAY } from './decision.js';
import { intendedResponse, responseAt } from './response.js';

/** The loss rules weigh `allow` entries loss by loss; for the others, an entry has to cover the whole finding. */
function isAllowed(rule: RuleId, seen: Observation, { policy, write, writer }: Scene): boolean {
  if (seen.losses) return false;
  return policy
    .allowances(rule, write.update, writer.manager)
    .some(({ paths }) => !paths || (seen.paths.length > 0 && seen.paths.every((path) => paths.covers(path))));
}

function plan(rule: RuleId, seen: Observation, behaviour: Behaviour, scene: Scene): Item {
  return {
    rule,
    seen,
    mode: behaviour.mode,
    response: responseAt(intendedResponse(rule, seen, behaviour, scene), seen, scene),
    wouldDeny: intendedResponse(rule, seen, { ...behaviour, mode: 'enforce' }, scene) === 'deny',
  };
}

/** The engine: a write and the time in, a decision out. It does no I/O and never throws. */
export class Guard {
  policy: Policy;
  private readonly rules: readonly Rule[];
  private readonly history = new History();
  private readonly kinds = new LRUCache<string, Pick<Update, 'group' | 'version' | 'kind'>>({ max: 500 });

  constructor(policy: Policy, rules: readonly Rule[] = ALL_RULES) {
    this.policy = policy;
    this.rules = rules;
  }

  review(update: Update, vantage: Vantage, now: number): Decision {
    try {
      const write = new Write(this.withRealKind(update), vantage);
      if (write.timing === 'ahead') return NOTHING_TO_SAY;
      const decision = this.judge(new Scene(write, this.policy, this.history, now));
      const lands = vantage !== 'mutate' && write.timing === 'current' && !update.dryRun && !decision.denial;
      if (lands && write.changes.length > 0) this.history.writers.note(write, now);
      return decision;
    } catch (error) {
      return { ...NOTHING_TO_SAY, faults: [{ source: 'engine', error }] };
    }
  }

  private judge(scene: Scene): Decision {
    const behaviour = this.policy.behaviourFor(scene.write.update);
    const observed: [RuleId, Observation][] = [];
    const faults: Fault[] = [];
    for (const { id, timing, inspect } of this.rules) {
      if (timing !== scene.write.timing || behaviour.rules[id] === 'off') continue;
      try {
        for (const seen of inspect(scene)) if (!isAllowed(id, seen, scene)) observed.push([id, seen]);
      } catch (error) {
        faults.push({ source: id, error });
      }
    }
    if (observed.length === 0 && faults.length === 0) return NOTHING_TO_SAY;
    // A write that broke one rule is not understood well enough for another to block it.
    const applied: Behaviour = faults.length > 0 ? { ...behaviour, mode: 'dry-run' } : behaviour;
    const items = observed.map(([rule, seen]) => plan(rule, seen, applied, scene));
    return decide(
      scene,
      items.filter(({ response }) => response !== 'leave'),
      faults,
    );
  }

  /** A `/scale` request calls every object a Scale. Earlier writes to the same resource tell what it is. */
  private withRealKind(update: Update): Update {
    const { resource, group, version, kind } = update;
    if (update.subresource === 'scale') return { ...update, ...this.kinds.get(resource) };
    if (update.subresource === '' || update.subresource === 'status') {
      if (!this.kinds.has(resource)) this.kinds.set(resource, { group, version, kind });
    }
    return update;
  }
}
