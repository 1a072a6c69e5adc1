import type { KubeConfig } from '@kubernetes/client-node';
import type { JsonObject } from '../../engine/fields/json.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { apiVersionOf, newestOf } from '../../engine/shape/api-version.js';
import { listed } from '../../engine/text/phrases.js';
import { causesOf, explainApiError, statusOf } from '../../io/kube/api-error.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import type { Task } from './choose.js';
import { ObjectClient, pinned } from './object-client.js';
import { pathsOf, type Value } from './restorable.js';
import { type Plan, planMark, planOwnership, planRestore, RestoreRefused, stillLost } from './restore-plan.js';

export interface Result extends Omit<Plan, 'patch'> {
  readonly patch?: readonly object[];
  /** Those that the API server or a webhook changed or dropped on the way in. */
  readonly altered?: readonly Value[];
}

/** The API server's words may quote a value, so for values that the log hides only the fields are told. */
export function refusalText(error: unknown, { exact }: StoredFinding): string {
  const causes = causesOf(error);
  return exact && causes.length > 0 ? `HTTP ${statusOf(error)} ${listed(causes)}` : explainApiError(error);
}

/** Puts one finding's values back into the live object. */
export class Restorer {
  private readonly client: ObjectClient;
  private readonly task: Task;
  private readonly subresource: string;
  private readonly newestVersion: string;

  /** `served` are all versions of all resources. */
  constructor(config: KubeConfig, served: readonly Resource[], task: Task) {
    const { apiVersion, kind, namespace, name } = task.finding.object;
    const resource = served.find((each) => each.kind === kind && apiVersionOf(each) === apiVersion);
    if (!resource)
      throw new RestoreRefused(
        `this cluster does not serve ${kind} in ${apiVersion}, the version of the finding's paths`,
      );
    this.client = new ObjectClient(config, objectPath(resource, namespace, name));
    this.task = task;
    this.subresource = task.values[0]?.path[0] === 'status' && resource.hasStatus ? '/status' : '';
    this.newestVersion = newestOf(
      served.filter((each) => each.kind === kind && each.group === resource.group).map(apiVersionOf),
    );
  }

  async plan(): Promise<Result> {
    const live = await this.client.read();
    const plan = planRestore(live, this.task.finding, this.task.values);
    return { ...plan, patch: plan.placed.length > 0 ? pinned(live, plan.patch) : undefined };
  }

  /**
   * The mark goes first, since the values wake the controller that lost them. Ownership goes last, since the API
   * server gives each changed value to its writer. A `/status` write could carry neither.
   */
  async apply(): Promise<Result> {
    const { finding, values } = this.task;
    let marked: readonly Value[] = [];
    await this.client.edit((live) => {
      marked = planRestore(live, finding, values).placed;
      return planMark(live, finding, marked, this.newestVersion);
    });
    const results = await this.put(values);
    const [placed, obstacles] = [results.flatMap((each) => each.placed), results.flatMap((each) => each.obstacles)];
    const refused = marked.filter(({ path }) => !placed.some((value) => value.path === path));
    await this.client
      .edit((live) => planOwnership(live, finding, values, refused))
      .catch((error: unknown) => {
        obstacles.push(`ownership was not handed back, so run this again: ${refusalText(error, finding)}`);
      });
    const { error } = results.find((each) => each.error) ?? {};
    if (error && placed.length === 0) throw error;
    const altered = results.flatMap((each) => each.altered ?? []);
    return { placed, obstacles, altered, patch: results.flatMap(({ patch = [] }) => patch) };
  }

  /** Those of the values that the object does not hold now. */
  async missing(values: readonly Value[]): Promise<Value[]> {
    return stillLost(await this.client.read(), values);
  }

  /** Where the API server finds the values invalid together, each gets a try of its own. */
  private async put(values: readonly Value[]): Promise<(Result & { error?: unknown })[]> {
    const { finding } = this.task;
    let result: Result = { placed: [], obstacles: [] };
    const planFor = (live: JsonObject) => {
      const plan = planRestore(live, finding, values);
      result = { ...plan, patch: plan.placed.length > 0 ? pinned(live, plan.patch) : [] };
      return plan.patch;
    };
    try {
      const stored = await this.client.edit(planFor, this.subresource);
      return [{ ...result, altered: stillLost(stored, result.placed) }];
    } catch (error) {
      if (values.length === 1 || causesOf(error).length === 0)
        return [{ placed: [], obstacles: [`${pathsOf(values)} was refused: ${refusalText(error, finding)}`], error }];
      const results: Result[] = [];
      for (const value of values) results.push(...(await this.put([value])));
      return results;
    }
  }
}
