import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { inLanes } from '../../engine/text/collections.js';
import { InputError } from '../../engine/text/input-error.js';
import { explainApiError, statusOf } from '../../io/kube/api-error.js';
import type { Task } from './choose.js';
import { ownersFirst } from './choose-deleted.js';
import { Creator, isEnding } from './create-again.js';
import type { ObjectClient } from './object-client.js';
import { pathsOf, type Value } from './restorable.js';
import type { Plan } from './restore-plan.js';
import { RestoreRefused, stillLost } from './restore-plan.js';
import type { Result } from './restorer.js';
import { refusalText, restoreValues } from './restorer.js';
import { Targets } from './targets.js';

/** Enough to hide the round trips, and too few to crowd an API server in the middle of an incident. */
export const AT_ONCE = 8;
/** A controller that is woken by a restore has made its next pass by then. */
const SETTLE_MS = 3000;

export interface Outcome {
  readonly task: Task;
  /** `failed`: the API server would not take the patch. `undone`: it did, and the values have gone again. */
  readonly state: 'planned' | 'restored' | 'there' | 'refused' | 'failed' | 'undone';
  /** The values that the state is about. */
  readonly values: Plan['placed'];
  /** Those of them that the API server or a webhook changed or dropped on the way in. */
  readonly altered?: readonly Value[];
  /** What is not back or would not be, and why, as phrases. */
  readonly lacks: readonly string[];
}

interface RestoreOptions {
  readonly apply: boolean;
  /** The person named the kind, and so vouches for findings of it that no hook could have made. */
  readonly isKindNamed: boolean;
  onProgress(done: number): void;
}

function outcomeOf(task: Task, { placed, obstacles, altered, isCreated }: Result, apply: boolean): Outcome {
  const lacks = [...obstacles, ...task.lacks];
  if (placed.length > 0 || isCreated)
    return { task, state: apply ? 'restored' : 'planned', values: placed, altered, lacks };
  return { task, state: obstacles.length > 0 ? 'refused' : 'there', values: task.values, lacks };
}

const isDeletion = ({ finding }: Task): boolean => finding.rule === 'deletion';

/** A controller may rightly change an object that is back, so that need only be there. */
async function whatWentAgain({ task, values, altered }: Outcome, targets: Targets): Promise<string> {
  const live = await (await targets.writer(task.finding.object, isDeletion(task) ? 'DELETE' : 'UPDATE')).find();
  if (!live || (isDeletion(task) && isEnding(live))) return 'The object';
  const kept = isDeletion(task) ? [] : values.filter((value) => !altered?.includes(value));
  return pathsOf(stillLost(live, kept));
}

/** Plans or carries out each object's tasks in turn, and then looks whether what it restored has stayed. */
export async function restoreFleet(
  config: KubeConfig,
  objects: readonly Task[][],
  options: RestoreOptions,
): Promise<Outcome[]> {
  const { apply, onProgress } = options;
  const giveUp = (error: unknown): never => {
    throw new InputError(`cannot restore through ${config.getCurrentCluster()?.server}: ${explainApiError(error)}`);
  };
  /** One object's trouble is no reason to stop. A cluster that does not answer, or does not know us, is. */
  const asOutcome = (error: unknown, task: Task): Outcome => {
    const status = statusOf(error);
    const about = { task, values: task.values };
    if (error instanceof RestoreRefused) return { ...about, state: 'refused', lacks: [error.message] };
    if (status === 404) return { ...about, state: 'refused', lacks: ['the object no longer exists'] };
    if (status === undefined || status === 401) giveUp(error);
    return { ...about, state: 'failed', lacks: [refusalText(error, task)] };
  };
  const targets = new Targets(config, options);
  const outcomes = new Map<Task, Outcome>();
  const record = async (task: Task, make: () => Promise<Outcome>): Promise<void> => {
    outcomes.set(task, await make().catch((error: unknown) => asOutcome(error, task)));
    onProgress(outcomes.size);
  };

  const creator = new Creator(targets);
  for (const wave of ownersFirst(objects.flat().filter(isDeletion))) {
    await inLanes(AT_ONCE, wave, (task) =>
      record(task, async () => outcomeOf(task, await creator.createAgain(task), apply)),
    );
    if (apply && wave.some(({ finding }) => finding.object.kind === 'CustomResourceDefinition')) {
      await sleep(SETTLE_MS);
      targets.forgetKinds();
    }
  }

  const changed = objects.filter((tasks) => !tasks.some(isDeletion));
  await inLanes(AT_ONCE, changed, async (tasks) => {
    const clients = new Map<string, ObjectClient>();
    for (const task of tasks) {
      const { object } = task.finding;
      await record(task, async () => {
        if (task.values.length === 0) throw new RestoreRefused(task.lacks.join('; '));
        const client = clients.get(object.apiVersion) ?? (await targets.writer(object, 'UPDATE'));
        // A write through one version leaves the others' copies behind.
        if (apply) clients.clear();
        clients.set(object.apiVersion, client);
        return outcomeOf(task, await restoreValues(client, task), apply);
      });
    }
  });

  const sent = [...outcomes.values()].filter(({ state }) => state === 'restored');
  if (sent.length > 0) await sleep(SETTLE_MS);
  await inLanes(AT_ONCE, sent, (outcome) =>
    record(outcome.task, async () => {
      const gone = await whatWentAgain(outcome, targets);
      const why = `${gone} was put back, but is gone again or changed. Protect it, outside dry-run mode, and restore again`;
      return gone ? { ...outcome, state: 'undone', lacks: [why, ...outcome.lacks] } : outcome;
    }),
  );
  return objects.flat().flatMap((task) => outcomes.get(task) ?? []);
}
