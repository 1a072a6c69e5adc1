import type { Behaviour } from '../policy/policy.js';
import type { RuleId, Setting } from '../policy/vocabulary.js';
import type { Observation } from '../rules/rule.js';
import type { Scene } from '../rules/scene.js';

/** What to do about one observation. `leave`: say nothing, and let the validating hook decide. */
export type Response = Exclude<Setting, 'off'> | 'leave';

const ON_LOSS = { 'dry-run': 'warn', enforce: 'deny', repair: 'repair' } as const;

function wanted(rule: RuleId, seen: Observation, { mode, blockAt, rules }: Behaviour, scene: Scene): Response {
  const setting = rules[rule] === 'off' ? 'log' : rules[rule];
  if (rule === 'timestamp-only') return setting === 'deny' && scene.inTeardown ? 'log' : (setting ?? 'repair');
  const blocks = seen.losses && (seen.severity === 'error' || (blockAt === 'warning' && !scene.inTeardown));
  if (blocks) return setting ?? ON_LOSS[mode];
  return setting === 'warn' ? 'warn' : 'log';
}

/** What the mode and the policy ask for, wherever the write is seen from. */
export function intendedResponse(rule: RuleId, seen: Observation, behaviour: Behaviour, scene: Scene): Response {
  const response = wanted(rule, seen, behaviour, scene);
  if (behaviour.mode !== 'dry-run' || (response !== 'deny' && response !== 'repair')) return response;
  return seen.losses || response === 'deny' ? 'warn' : 'log';
}

/** The intended response, as far as this hook can or should carry it out. */
export function responseAt(intended: Response, seen: Observation, { write }: Scene): Response {
  if (write.vantage === 'validate' && intended === 'repair') return seen.losses ? 'deny' : 'log';
  if (write.vantage !== 'mutate' || intended === 'repair') return intended;
  // A later mutating webhook may put a value back.
  return seen.tentative || (intended === 'deny' && !seen.urgent) ? 'leave' : intended;
}
