import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { formatPath } from '../fields/path.js';
import { explainApiError, statusOf } from '../kube/api-error.js';
import { inLanes } from '../text/collections.js';
import { InputError } from '../text/input-error.js';
import { listed } from '../text/phrases.js';
import { ObjectFinder } from './object-client.js';
import type { Task, Value } from './restorable.js';
import { RestoreRefused } from './restore-plan.js';
import { Restorer } from './restorer.js';

/** Enough to hide the round trips, and too few to crowd an API server in the middle of an incident. */
const AT_ONCE = 8;
/** A controller that is woken by a restore has made its next pass by then. */
const SETTLE_MS = 3000;

export interface Outcome {
  readonly task: Task;
  /** `failed`: the API server would not take the patch. `undone`: it did, and the values have gone again. */
  readonly state: 'planned' | 'restored' | 'there' | 'refused' | 'failed' | 'undone';
  readonly patch?: readonly object[];
  /** What else a person should know, as a phrase. */
  readonly note?: string;
}

interface Attempt {
  outcome: Outcome;
  /** For values that were sent: which of them are missing by now. */
  readonly recheck?: () => Promise<Value[]>;
}

export const pathsOf = (values: readonly Value[]): string => listed(values.map(({ path }) => formatPath(path)));

async function attempt(task: Task, finder: ObjectFinder, apply: boolean): Promise<Attempt> {
  if (task.values.length === 0) throw new RestoreRefused(task.lacks);
  const restorer = new Restorer(await finder.find(task.finding.object), task.finding, task.values);
  const { patch, altered = [] } = apply ? await restorer.apply() : { patch: await restorer.plan() };
  if (patch.length === 0) return { outcome: { task, state: 'there' } };
  if (!apply) return { outcome: { task, state: 'planned', patch } };
  const note =
    altered.length > 0 ? `the API server or a webhook then changed or dropped ${pathsOf(altered)}` : undefined;
  const recheck = async (): Promise<Value[]> => (await restorer.missing()).filter((value) => !altered.includes(value));
  return { outcome: { task, state: 'restored', patch, note }, recheck };
}

/** One object's trouble is no reason to stop. A cluster that does not answer, or does not know us, is. */
function asOutcome(error: unknown, task: Task, config: KubeConfig): Outcome {
  if (error instanceof RestoreRefused) return { task, state: 'refused', note: error.message };
  const status = statusOf(error);
  if (status === 404) return { task, state: 'refused', note: 'the object no longer exists' };
  if (status !== undefined && status !== 401) return { task, state: 'failed', note: explainApiError(error) };
  throw new InputError(`cannot restore through ${config.getCurrentCluster()?.server}: ${explainApiError(error)}`);
}

/** Plans or carries out each object's tasks in turn, and then looks whether what it restored has stayed. */
export async function restoreFleet(
  config: KubeConfig,
  objects: readonly Task[][],
  apply: boolean,
  onProgress: (done: number) => void,
): Promise<Outcome[]> {
  const finder = new ObjectFinder(config);
  const attempts = new Map<Task, Attempt>();
  await inLanes(AT_ONCE, objects, async (tasks) => {
    for (const task of tasks) {
      attempts.set(
        task,
        await attempt(task, finder, apply).catch((error: unknown) => ({ outcome: asOutcome(error, task, config) })),
      );
      onProgress(attempts.size);
    }
  });

  const sent = [...attempts.values()].filter(({ recheck }) => recheck);
  if (sent.length > 0) await sleep(SETTLE_MS);
  await inLanes(AT_ONCE, sent, async (each) => {
    const { task } = each.outcome;
    try {
      const gone = (await each.recheck?.()) ?? [];
      const note = `${pathsOf(gone)} was put back, but is gone again or changed. Have patchguard enforce or repair for ${task.finding.user}, then restore again`;
      if (gone.length > 0) each.outcome = { task, state: 'undone', note };
    } catch (error) {
      each.outcome = asOutcome(error, task, config);
    }
  });
  return objects.flat().flatMap((task) => attempts.get(task)?.outcome ?? []);
}
