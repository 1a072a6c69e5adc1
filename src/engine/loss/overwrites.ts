// Values of another's that a write replaces. Most are meant, so they take no part in judging its removals.

import type { Change } from '../fields/diff.js';
import { hashValue } from '../fields/hash.js';
import { isContainer, isZero } from '../fields/json.js';
import { lineage, pathKey } from '../fields/path.js';
import { areaOf } from '../write/halves.js';
import type { Evidence } from './evidence.js';
import { type Judgement, sparedInTeardown } from './judge.js';
import type { Loss } from './loss.js';
import { error, info, type LossVerdict, warning } from './reason.js';
import { isDeclared } from './reasons/declared.js';

/** A list with no keys is one value, which is lost unless all of its items stay. */
function replacesValue({ path, before, after, reordered }: Change): boolean {
  if (before === undefined || before === '' || after === undefined || reordered || areaOf(path) !== 'spec')
    return false;
  if (!Array.isArray(before) || !Array.isArray(after)) return !isContainer(before);
  const kept = new Set(after.map(hashValue));
  return before.some((item) => !kept.has(hashValue(item)));
}

export function overwritesIn(evidence: Evidence): Loss[] {
  return evidence.write.changes
    .filter(replacesValue)
    .map(({ path, before, after, parent }): Loss => {
      return { path, area: 'spec', value: before ?? null, left: after, how: 'replaced', parent, isProtected: false };
    })
    .filter((loss) => evidence.ownersOf(loss).others.length > 0);
}

/** A program points something that must not go, such as a reference, elsewhere. */
function isRepointed(loss: Loss, evidence: Evidence): boolean {
  const { write, policy, roles } = evidence;
  const { interactive, declarative, creators } = policy.managers;
  const guarded = evidence.remember('guarded', write, () =>
    policy.protectedPaths(write.update, () => write.writer.manager),
  );
  if (isZero(loss.value) || !guarded.along(loss.path).matched || interactive(write.writer.manager)) return false;
  const deploysAnew =
    roles.writerDeploys && evidence.ownersOf(loss).others.every((owner) => declarative(owner) || creators(owner));
  return !deploysAnew && !isDeclared(loss, evidence, 'spec-clobber');
}

export function judgeOverwrites(evidence: Evidence): Judgement[] {
  const { write, policy } = evidence;
  const overwrites = write.update.subresource === '' ? overwritesIn(evidence) : [];
  if (overwrites.length === 0) return [];
  const kept = policy.protectedPaths(write.update, () => write.writer.manager, 'overwrite');
  const removals = new Set(evidence.losses.map(({ path }) => pathKey(path)));
  const verdictOn = (loss: Loss): LossVerdict | undefined => {
    if (isDeclared(loss, evidence, 'overwrite')) return undefined;
    if (kept.covers(loss.path)) return sparedInTeardown(error('protected', 'The policy protects {path}.'), evidence);
    // A value that falls back to its default, or a list that shrinks, has a finding already.
    if (lineage(loss.path).some((key) => removals.has(key))) return undefined;
    return isRepointed(loss, evidence)
      ? warning('repointed', 'The policy keeps {path} from going, and another had set it.')
      : info('overwritten', '');
  };
  return overwrites.flatMap((loss) => {
    const verdict = verdictOn(loss);
    return verdict ? { loss, verdict } : [];
  });
}

/** What must not go is as good as gone when it points elsewhere, so `spec-clobber` reports that. */
export const isRepointing = ({ verdict }: Judgement): boolean => verdict.reason === 'repointed';
