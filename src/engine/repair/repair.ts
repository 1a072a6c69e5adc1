import { METADATA_CONTENT } from '../fields/diff.js';
import { equal, field } from '../fields/json.js';
import { type PatchOperation, putBack, restorationsOf, tryPatch } from '../fields/json-patch.js';
import { pathKey } from '../fields/path.js';
import { reassign, setOwners } from '../fields/reassign.js';
import { Evidence } from '../loss/evidence.js';
import { type Judgement, judgeLosses } from '../loss/judge.js';
import type { Loss } from '../loss/loss.js';
import { judgeOverwrites } from '../loss/overwrites.js';
import type { Policy } from '../policy/policy.js';
import { REMOVAL_RULE_OF } from '../policy/vocabulary.js';
import { unique } from '../text/collections.js';
import type { Write } from '../write/write.js';

/** Makes these keys of metadata what they are in the stored object. */
function asStored({ stored, incoming }: Write, keys: readonly string[]): PatchOperation[] {
  return keys.flatMap((key): PatchOperation[] => {
    const value = field(stored.metadata, key);
    const path = `/metadata/${key}`;
    if (equal(value, field(incoming.metadata, key))) return [];
    return [value === undefined ? { op: 'remove', path } : { op: 'add', path, value }];
  });
}

/**
 * The API server works out ownership before the mutating hook, so a value that is only put back would be nobody's,
 * and free to lose again. A repeat that leaves nothing changed must store nothing, or it wakes its writer once more.
 */
function bookkeeping(write: Write, losses: readonly Loss[], repaired: Write): PatchOperation[] {
  const { stored, incoming, update, formerOwners } = write;
  if (repaired.changes.length === 0) {
    const empties = update.subresource === '' ? METADATA_CONTENT : [];
    return asStored(repaired, stored.tracked ? [...empties, 'managedFields'] : empties);
  }
  if (!stored.tracked) return [];
  const paths = losses.map(({ path }) => path);
  const unclaimed = losses.filter(({ path }) => formerOwners.byPath.at(path).claims.length === 0);
  const renamed = unique(unclaimed.map(({ area }) => area)).flatMap((area) => formerOwners.strays(area));
  return [setOwners(stored.managedFields, reassign(incoming.ownership, formerOwners.byPath, paths, renamed))];
}

export interface Repair {
  readonly patch: readonly PatchOperation[];
  /** The keys of the paths that it puts back. */
  readonly paths: ReadonlySet<string>;
}

/** All that a denial would have kept. History has no say, so that each replica and each repeat gets the same. */
function judgementsOf(write: Write, policy: Policy): Judgement[] {
  const { rules } = policy.behaviourFor(write.update);
  const evidence = new Evidence(write, policy);
  const overwrites =
    rules.overwrite === 'off' ? [] : judgeOverwrites(evidence).filter(({ verdict }) => verdict.severity === 'error');
  const protectedPaths = new Set(overwrites.map(({ loss }) => pathKey(loss.path)));
  const removals = judgeLosses(evidence).filter(
    ({ loss }) => rules[REMOVAL_RULE_OF[loss.area]] !== 'off' && !protectedPaths.has(pathKey(loss.path)),
  );
  return [...removals, ...overwrites];
}

/** Puts back all that the write drops, with its ownership. Undefined where that cannot be done exactly. */
export function repairLosses(write: Write, policy: Policy): Repair | undefined {
  const patched = (patch: readonly PatchOperation[]): Write | undefined => {
    const after = tryPatch(write.update.after, patch);
    return after && write.leaving(after);
  };
  const losses = judgementsOf(write, policy).map(({ loss }) => loss);
  if (losses.some(({ how }) => how === 'overwritten')) return undefined;
  const values = putBack(write.update.after, restorationsOf(losses));
  const operations = values.flatMap((value) => value.operations);
  const withValues = values.every((value) => value.operations.length > 0) && patched(operations);
  if (!withValues) return undefined;
  const patch = [...operations, ...bookkeeping(write, losses, withValues)];

  // The result will be judged again, and the writer should not hear of a repair and then be denied.
  const repaired = patched(patch);
  const isSound = repaired && judgementsOf(repaired, policy).every(({ verdict }) => verdict.severity !== 'error');
  return isSound ? { patch, paths: new Set(losses.map(({ path }) => pathKey(path))) } : undefined;
}

/** The patch that makes a write equal to the stored object, so that the API server stores nothing. */
export function neutralise(write: Write): PatchOperation[] | undefined {
  const { noOp, update } = write;
  if (!noOp) return undefined;
  const patch = asStored(write, noOp.timesMoved ? [...noOp.empties, 'managedFields'] : noOp.empties);
  return tryPatch(update.after, patch) && patch;
}
