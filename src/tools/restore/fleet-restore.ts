import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { inLanes } from '../../engine/text/collections.js';
import { InputError } from '../../engine/text/input-error.js';
import { explainApiError, statusOf } from '../../io/kube/api-error.js';
import { ClusterView } from '../../io/kube/cluster-view.js';
import type { Task } from './choose.js';
import { pathsOf, type Value } from './restorable.js';
import { RestoreRefused } from './restore-plan.js';
import { Restorer, refusalText } from './restorer.js';

/** Enough to hide the round trips, and too few to crowd an API server in the middle of an incident. */
export const AT_ONCE = 8;
/** A controller that is woken by a restore has made its next pass by then. */
const SETTLE_MS = 3000;

export interface Outcome {
  readonly task: Task;
  /** `failed`: the API server would not take the patch. `undone`: it did, and the values have gone again. */
  readonly state: 'planned' | 'restored' | 'there' | 'refused' | 'failed' | 'undone';
  /** The values that the state is about. */
  readonly values: readonly Value[];
  /** Those of them that the API server or a webhook changed or dropped on the way in. */
  readonly altered?: readonly Value[];
  readonly patch?: readonly object[];
  /** What is not back or would not be, and why, as phrases. */
  readonly lacks: readonly string[];
}

async function attempt(task: Task, restorer: Restorer, apply: boolean): Promise<Outcome> {
  const { placed, obstacles, altered, patch } = await (apply ? restorer.apply() : restorer.plan());
  const lacks = [...obstacles, ...task.lacks];
  if (placed.length > 0) return { task, state: apply ? 'restored' : 'planned', values: placed, altered, patch, lacks };
  return { task, state: obstacles.length > 0 ? 'refused' : 'there', values: task.values, lacks };
}

/** Plans or carries out each object's tasks in turn, and then looks whether what it restored has stayed. */
export async function restoreFleet(
  config: KubeConfig,
  objects: readonly Task[][],
  apply: boolean,
  onProgress: (done: number) => void,
): Promise<Outcome[]> {
  const giveUp = (error: unknown): never => {
    throw new InputError(`cannot restore through ${config.getCurrentCluster()?.server}: ${explainApiError(error)}`);
  };
  /** One object's trouble is no reason to stop. A cluster that does not answer, or does not know us, is. */
  const asOutcome = (error: unknown, task: Task): Outcome => {
    const [status, about] = [statusOf(error), { task, values: task.values }];
    if (error instanceof RestoreRefused) return { ...about, state: 'refused', lacks: [error.message] };
    if (status === 404) return { ...about, state: 'refused', lacks: ['the object no longer exists'] };
    if (status === undefined || status === 401) giveUp(error);
    return { ...about, state: 'failed', lacks: [refusalText(error, task.finding)] };
  };
  const needsCluster = objects.flat().some(({ values }) => values.length > 0);
  const served = needsCluster ? await new ClusterView(config).served().catch(giveUp) : [];
  const outcomes = new Map<Task, Outcome>();
  const record = async (task: Task, make: (restorer: Restorer) => Promise<Outcome>): Promise<void> => {
    try {
      if (task.values.length === 0) throw new RestoreRefused(task.lacks.join('; '));
      outcomes.set(task, await make(new Restorer(config, served, task)));
    } catch (error) {
      outcomes.set(task, asOutcome(error, task));
    }
  };
  await inLanes(AT_ONCE, objects, async (tasks) => {
    for (const task of tasks) {
      await record(task, (restorer) => attempt(task, restorer, apply));
      onProgress(outcomes.size);
    }
  });

  const sent = [...outcomes.values()].filter(({ state }) => state === 'restored');
  if (sent.length > 0) await sleep(SETTLE_MS);
  await inLanes(AT_ONCE, sent, (outcome) =>
    record(outcome.task, async (restorer) => {
      const gone = await restorer.missing(outcome.values.filter((value) => !outcome.altered?.includes(value)));
      const why = `${pathsOf(gone)} was put back, but is gone again or changed. Have patchguard enforce or repair for ${outcome.task.finding.user}, then restore again`;
      return gone.length > 0 ? { ...outcome, state: 'undone', lacks: [why, ...outcome.lacks] } : outcome;
    }),
  );
  return objects.flat().flatMap((task) => outcomes.get(task) ?? []);
}
