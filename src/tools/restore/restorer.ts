import { type Json, type JsonObject, someScalar } from '../../engine/fields/json.js';
import { MASK } from '../../engine/policy/masking.js';
import { listed } from '../../engine/text/phrases.js';
import { causesOf, explainApiError, statusOf } from '../../io/kube/api-error.js';
import type { Task } from './choose.js';
import type { ObjectClient } from './object-client.js';
import { pathsOf, type Value } from './restorable.js';
import { type Plan, planOwnership, planRestore, stillLost } from './restore-plan.js';

export interface Result extends Omit<Plan, 'patch'> {
  /** Those that the API server or a webhook changed or dropped on the way in. */
  readonly altered?: readonly Value[];
  readonly error?: unknown;
  readonly isCreated?: boolean;
}

/** The API server, or another webhook, may quote what it refuses. */
export function refusalText(error: unknown, { values, masking }: Task): string {
  const causes = causesOf(error);
  if (causes.length > 0 && masking.audience === 'log') return `HTTP ${statusOf(error)} ${listed(causes)}`;
  let text = explainApiError(error);
  const hide = (leaf: Json | undefined): boolean => {
    if (typeof leaf === 'string' && leaf.length > 2) text = text.replaceAll(leaf, MASK);
    return false;
  };
  for (const { path, value } of values) if (masking.view(path, value) !== value) someScalar(value, hide);
  return text;
}

/** Where the API server finds the values invalid together, each gets a try of its own. */
async function put(client: ObjectClient, task: Task, values: readonly Value[]): Promise<Result[]> {
  let plan: Plan = { patch: [], placed: [], obstacles: [] };
  const planFor = (live: JsonObject): Plan['patch'] => {
    plan = planRestore(live, task.finding, values);
    return plan.patch;
  };
  try {
    const stored = await client.edit(planFor, values[0]?.path[0] === 'status');
    return [{ ...plan, altered: stillLost(stored, plan.placed) }];
  } catch (error) {
    if (values.length === 1 || causesOf(error).length === 0)
      return [{ placed: [], obstacles: [`${pathsOf(values)} was refused: ${refusalText(error, task)}`], error }];
    const results: Result[] = [];
    for (const value of values) results.push(...(await put(client, task, [value])));
    return results;
  }
}

/** A patch of its own, since the API server gives each changed value to its writer. Returns what went wrong. */
export function handBack(client: ObjectClient, task: Task): Promise<string[]> {
  return client
    .edit((live) => planOwnership(live, task.finding, task.values))
    .then(
      () => [],
      (error: unknown) => [`ownership was not handed back, so run this again: ${refusalText(error, task)}`],
    );
}

/** Puts one finding's values back into the live object, and gives them to their old owners. */
export async function restoreValues(client: ObjectClient, task: Task): Promise<Result> {
  const results = await put(client, task, task.values);
  const placed = results.flatMap((each) => each.placed);
  const { error } = results.find((each) => each.error) ?? {};
  if (error && placed.length === 0) throw error;
  return {
    placed,
    obstacles: [...results.flatMap((each) => each.obstacles), ...(await handBack(client, task))],
    altered: results.flatMap((each) => each.altered ?? []),
  };
}
