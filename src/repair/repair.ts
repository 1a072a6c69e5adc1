import { field, textField } from '../fields/json.js';
import { putBack, restorationsOf } from '../fields/json-patch.js';
import { isItem } from '../fields/path.js';
import type { PatchOperation } from '../findings/finding.js';
import { Evidence } from '../loss/evidence.js';
import type { Loss } from '../loss/losses.js';
import { judge } from '../loss/reasons.js';
import { Scene } from '../rules/scene.js';
import { Write } from '../write/write.js';
import { managedFieldsAfterRepair } from './ownership.js';
import { tryPatch } from './try-patch.js';

/** A port that was renumbered has a new key and its old name. Put back, it would make the list invalid. */
function reusesName(losses: readonly Loss[]): boolean {
  const lists = new Set(losses.map(({ parent }) => parent.after).filter((after) => Array.isArray(after)));
  const names = new Map<unknown, Set<string>>(
    [...lists].map((list) => [list, new Set(list.map((item) => textField(item, 'name')))]),
  );
  return losses.some(({ path, value, parent }) => {
    const [step, name] = [path.at(-1), textField(value, 'name')];
    return (
      isItem(step) &&
      !step.names.some((key) => key === 'name' || key === 'uid') &&
      name !== '' &&
      names.get(parent.after)?.has(name)
    );
  });
}

/** The patch that puts losses back with their ownership, or undefined where that cannot be done exactly. */
export function repairLosses(scene: Scene, losses: readonly Loss[]): PatchOperation[] | undefined {
  const { write } = scene;
  if (losses.some(({ how }) => how === 'overwritten') || reusesName(losses)) return undefined;
  const values = putBack(write.update.after, restorationsOf(write, losses));
  if (values.some(({ operations }) => operations.length === 0)) return undefined;
  const patch = values.flatMap(({ operations }) => operations);
  const managedFields = managedFieldsAfterRepair(
    write,
    losses.map(({ path }) => path),
  );
  if (managedFields.length > 0) patch.push({ op: 'add', path: '/metadata/managedFields', value: managedFields });

  const after = tryPatch(write.update.after, patch);
  if (!after) return undefined;
  // The validating hook will judge the result, and the writer should not hear of a repair and then be denied.
  const repaired = new Write({ ...write.update, after }, write.vantage);
  const evidence = new Evidence(new Scene(repaired, scene.policy, scene.history, scene.now));
  const areas = new Set(losses.map(({ area }) => area));
  const errorLeft = evidence.losses.some(
    (loss) => areas.has(loss.area) && judge(loss, evidence).verdict.severity === 'error',
  );
  return errorLeft ? undefined : patch;
}

/** The patch that makes a write equal to the stored object, so that the API server stores nothing. */
export function neutralise({ write, noOp }: Scene): PatchOperation[] | undefined {
  if (!noOp) return undefined;
  const keys = noOp.timesMoved ? [...noOp.empties, 'managedFields'] : noOp.empties;
  const patch = keys.map((key): PatchOperation => {
    const value = field(write.stored.metadata, key);
    return value === undefined
      ? { op: 'remove', path: `/metadata/${key}` }
      : { op: 'add', path: `/metadata/${key}`, value };
  });
  return tryPatch(write.update.after, patch) && patch;
}
