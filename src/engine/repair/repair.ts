import { METADATA_CONTENT } from '../fields/diff.js';
import { equal, field } from '../fields/json.js';
import { type PatchOperation, putBack, restorationsOf, tryPatch } from '../fields/json-patch.js';
import { lineage, pathKey } from '../fields/path.js';
import { reassign } from '../fields/reassign.js';
import { Evidence } from '../loss/evidence.js';
import { isUnblockedGuess, type Judgement, judgeLosses } from '../loss/judge.js';
import type { Loss } from '../loss/loss.js';
import { unique } from '../text/collections.js';
import type { Mark } from '../write/marks.js';
import type { Write } from '../write/write.js';
import { countPaths, isOwnedByAlias, marksLeft, setManagedFields, versionForMarks, withMarks } from './marks.js';

/** Makes these keys of metadata what they are in the stored object. */
function asStored({ stored, incoming }: Write, keys: readonly string[]): PatchOperation[] {
  return keys.flatMap((key): PatchOperation[] => {
    const [value, path] = [field(stored.metadata, key), `/metadata/${key}`];
    if (equal(value, field(incoming.metadata, key))) return [];
    return [value === undefined ? { op: 'remove', path } : { op: 'add', path, value }];
  });
}

/** A protected path needs no mark, and one would outlast a change of policy. */
function marksFor(evidence: Evidence, losses: readonly Loss[]): Mark[] {
  const { update, writer, stored } = evidence.write;
  const { user, version } = update;
  const earlier = stored.marks.all.filter((mark) => mark.user === user && mark.version === version);
  const marked = new Set(earlier.flatMap(({ paths }) => paths.map(pathKey)));
  const fresh = losses.filter(
    ({ path, isProtected }) =>
      !isProtected &&
      !lineage(path).some((key) => marked.has(key)) &&
      !isOwnedByAlias(evidence.write, path, writer.manager, evidence.memory.managers()),
  );
  return [false, true].map((own) => ({
    user,
    version,
    manager: writer.manager,
    own,
    paths: fresh.filter((loss) => own === (evidence.ownersOf(loss).others.length === 0)).map(({ path }) => path),
  }));
}

/**
 * The API server works out ownership before the mutating hook, so a value that is only put back would be nobody's,
 * and free to lose again. A repeat that leaves nothing changed must store nothing, or it wakes its writer once more.
 */
function bookkeeping(evidence: Evidence, losses: readonly Loss[], repaired: Write): PatchOperation[] {
  const { stored, incoming, update, formerOwners } = evidence.write;
  const added = marksFor(evidence, losses);
  const changesNothing = repaired.changes.length === 0;
  const empties = changesNothing && update.subresource === '' ? asStored(repaired, METADATA_CONTENT) : [];
  if (!stored.tracked) return empties;
  const apiVersion = versionForMarks(repaired);
  const marksStay = countPaths(added) === 0 && (!stored.marks.source || stored.marks.apiVersion === apiVersion);
  if (changesNothing && marksStay) return [...empties, ...asStored(repaired, ['managedFields'])];
  const paths = losses.map(({ path }) => path);
  const unclaimed = losses.filter(({ path }) => formerOwners.byPath.at(path).claims.length === 0);
  const renamed = unique(unclaimed.map(({ area }) => area)).flatMap((area) => formerOwners.strays(area));
  const managedFields = changesNothing
    ? stored.managedFields
    : reassign(incoming.ownership, formerOwners.byPath, paths, renamed);
  const marks = withMarks(marksLeft(repaired, evidence.memory.managers()), added);
  return [...empties, setManagedFields(managedFields, marks, apiVersion)];
}

/** The patch that puts losses back with their ownership and a mark, or undefined where that cannot be done exactly. */
export function repairLosses(evidence: Evidence, losses: readonly Loss[]): PatchOperation[] | undefined {
  const { write, policy } = evidence;
  const patched = (patch: readonly PatchOperation[]): Write | undefined => {
    const after = tryPatch(write.update.after, patch);
    return after && write.leaving(after);
  };
  if (losses.some(({ how }) => how === 'overwritten')) return undefined;
  const values = putBack(write.update.after, restorationsOf(losses));
  const patch = values.flatMap(({ operations }) => operations);
  const withValues = values.every(({ operations }) => operations.length > 0) && patched(patch);
  if (!withValues) return undefined;
  const whole = [...patch, ...bookkeeping(evidence, losses, withValues)];

  // The result will be judged again, and the writer should not hear of a repair and then be denied.
  const repaired = patched(whole);
  const areas = new Set(losses.map(({ area }) => area));
  const blocks = (judgement: Judgement): boolean =>
    areas.has(judgement.loss.area) && judgement.verdict.severity === 'error' && !isUnblockedGuess(judgement, evidence);
  const isSound = repaired && !judgeLosses(new Evidence(repaired, policy)).some(blocks);
  return isSound ? whole : undefined;
}

/** The patch that makes a write equal to the stored object, so that the API server stores nothing. */
export function neutralise(write: Write): PatchOperation[] | undefined {
  const { noOp, update } = write;
  if (!noOp) return undefined;
  const patch = asStored(write, noOp.timesMoved ? [...noOp.empties, 'managedFields'] : noOp.empties);
  return tryPatch(update.after, patch) && patch;
}
