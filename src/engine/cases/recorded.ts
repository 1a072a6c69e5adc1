// A recorded finding, as far as a policy can still be asked about it.

import { field, isZero, type Json } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { StoredFinding } from '../findings/finding.js';
import { updateOf } from '../findings/finding.js';
import { lostValuesOf } from '../findings/lost-values.js';
import { holdsProtected } from '../loss/effects.js';
import type { PathPatterns } from '../policy/patterns.js';
import type { Policy } from '../policy/policy.js';
import type { Harm } from '../policy/vocabulary.js';
import { isLossRule, isRemovalRule, RULE_IDS } from '../policy/vocabulary.js';

/** One of a finding's paths. */
export interface FindingPath {
  readonly text: string;
  readonly path: Path;
  readonly value: Json | undefined;
}

export function findingPaths(finding: StoredFinding): FindingPath[] {
  return lostValuesOf(finding).map(({ text, path, restoration }) => ({ text, path, value: restoration?.value }));
}

/** What `protect` would have to be against to stop this loss. Undefined where nothing could. */
export function harmOf(
  { rule, reason, withheld, replacedBy }: StoredFinding,
  { text, value }: FindingPath,
): Harm | undefined {
  if (rule === 'overwrite') return 'overwrite';
  if (!isRemovalRule(rule)) return undefined;
  // Only what is another's, and outside status, is ever taken for overwritten.
  if (!isZero(field(replacedBy, text)))
    return rule === 'spec-clobber' && reason !== 'hollowed' ? 'overwrite' : undefined;
  const isInReach = value === undefined ? withheld !== 'embedded' && withheld !== 'unserved' : !isZero(value);
  return isInReach ? 'removal' : undefined;
}

/** Undefined where that depends on a value which the finding lacks. */
export function isProtected(
  patterns: PathPatterns,
  { path, value }: FindingPath,
  harm: Harm = 'removal',
): boolean | undefined {
  if (harm === 'overwrite') return patterns.covers(path);
  const there = patterns.along(path);
  if (value !== undefined) return holdsProtected(there, value);
  return there.matched || (there.exhausted ? false : undefined);
}

/** The paths that the policy does not allow. Undefined where it silences the whole finding. */
export function pathsNotAllowed(
  policy: Policy,
  finding: StoredFinding,
  parts: readonly FindingPath[],
  update = updateOf(finding),
): readonly FindingPath[] | undefined {
  const rule = RULE_IDS.find((id) => id === finding.rule);
  if (!rule) return parts;
  const allows = policy.allows(rule, update, () => finding.manager);
  if (policy.behaviourFor(update).rules[rule] === 'off' || allows([])) return undefined;
  if (rule === 'deletion') return parts;
  const left = isLossRule(rule) ? parts.filter((part) => !allows([part])) : parts;
  const isCovered = isLossRule(rule) ? parts.length > 0 && left.length === 0 : allows(parts);
  return isCovered && !finding.omittedPaths ? undefined : left;
}

export function narrowedTo(
  finding: StoredFinding,
  kept: readonly FindingPath[],
  all: readonly FindingPath[],
): StoredFinding {
  const holds = (parts: readonly FindingPath[], value: Json): boolean => parts.some((part) => part.value === value);
  const paths = kept.map(({ text }) => text);
  return {
    ...finding,
    paths,
    restore: finding.restore?.filter(
      (step) => !('value' in step) || holds(kept, step.value) || !holds(all, step.value),
    ),
    masked: finding.masked?.filter(({ path }) => paths.includes(path)),
  };
}
