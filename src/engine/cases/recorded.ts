// A recorded finding, as far as a policy can still be asked about it.

import { field, isZero, type Json } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { StoredFinding } from '../findings/finding.js';
import { updateOf } from '../findings/finding.js';
import { lostValuesOf } from '../findings/lost-values.js';
import { holdsProtected } from '../loss/effects.js';
import type { PathPatterns } from '../policy/patterns.js';
import type { Policy } from '../policy/policy.js';
import { isLossRule, RULE_IDS } from '../policy/vocabulary.js';

/** One of a finding's paths. */
export interface FindingPath {
  readonly text: string;
  readonly path: Path;
  readonly value: Json | undefined;
}

export function findingPaths(finding: StoredFinding): FindingPath[] {
  return lostValuesOf(finding).map(({ text, path, restoration }) => ({ text, path, value: restoration?.value }));
}

/** Undefined where that depends on a value which the finding lacks. */
export function isProtected(patterns: PathPatterns, { path, value }: FindingPath): boolean | undefined {
  const there = path.reduce((partway, step) => partway.after(step), patterns);
  if (value !== undefined) return holdsProtected(there, value);
  return there.matched || (there.exhausted ? false : undefined);
}

/** `protect` stops a value from going or turning zero. It cannot stop another from taking its place. */
export function isProtectable({ rule, withheld, replacedBy }: StoredFinding, { text, value }: FindingPath): boolean {
  if (!isLossRule(rule) || !isZero(field(replacedBy, text))) return false;
  return value === undefined ? withheld !== 'embedded' && withheld !== 'unserved' : !isZero(value);
}

/** The parts that the policy does not allow. Undefined where it silences the whole finding. */
export function pathsNotAllowed(
  policy: Policy,
  finding: StoredFinding,
  parts: readonly FindingPath[],
): readonly FindingPath[] | undefined {
  const [rule, update] = [RULE_IDS.find((id) => id === finding.rule), updateOf(finding)];
  if (!rule) return parts;
  const allows = policy.allows(rule, update, () => finding.manager);
  if (policy.behaviourFor(update).rules[rule] === 'off' || allows([])) return undefined;
  const left = isLossRule(rule) ? parts.filter((part) => !allows([part])) : parts;
  const isCovered = isLossRule(rule) ? parts.length > 0 && left.length === 0 : allows(parts);
  return isCovered && !finding.omittedPaths ? undefined : left;
}
