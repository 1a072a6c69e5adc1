import { type JsonObject, textField } from '../fields/json.js';
import type { PatchOperation } from '../fields/json-patch.js';
import { statusOf } from '../kube/api-error.js';
import type { ObjectClient } from './object-client.js';
import type { Recorded, Value } from './restorable.js';
import { planMark, planOwnership, planRestore, stillLost } from './restore-plan.js';

const TRIES = 8;

const versionOf = (object: JsonObject): string => textField(object.metadata, 'resourceVersion');

/** The positions in a patch, and the checks behind it, hold for the version that it was made for. */
function pinned(live: JsonObject, operations: readonly PatchOperation[]): object[] {
  return operations.length > 0
    ? [{ op: 'test', path: '/metadata/resourceVersion', value: versionOf(live) }, ...operations]
    : [];
}

export interface Restored {
  /** Empty where the values were there already. */
  readonly patch: readonly object[];
  /** Those that the API server or a webhook changed or dropped on the way in. */
  readonly altered: readonly Value[];
}

/** Puts one finding's values back into the live object. */
export class Restorer {
  private readonly subresource: string;
  private readonly client: ObjectClient;
  private readonly finding: Recorded;
  private readonly values: readonly Value[];

  constructor(client: ObjectClient, finding: Recorded, values: readonly Value[]) {
    this.client = client;
    this.finding = finding;
    this.values = values;
    this.subresource = values[0]?.path[0] === 'status' && client.hasStatusSubresource ? '/status' : '';
  }

  async plan(): Promise<object[]> {
    const live = await this.client.read();
    return pinned(live, planRestore(live, this.finding, this.values));
  }

  /**
   * The mark goes first, since the values wake the controller that lost them. Ownership goes last, since the API
   * server gives each changed value to its writer. A `/status` write could carry neither.
   */
  async apply(): Promise<Restored> {
    const { finding, values } = this;
    const putBack = (live: JsonObject): PatchOperation[] => planRestore(live, finding, values);
    const marked = await this.send(await this.client.read(), '', (live) =>
      putBack(live).length > 0 ? planMark(live, finding, values) : [],
    );
    const { patch, result } = await this.send(marked.result, this.subresource, putBack);
    if (patch.length > 0) await this.send(result, '', (live) => planOwnership(live, finding, values));
    return { patch, altered: stillLost(result, values) };
  }

  /** Those of the values that the object does not hold now. */
  async missing(): Promise<Value[]> {
    return stillLost(await this.client.read(), this.values);
  }

  private async send(
    known: JsonObject,
    subresource: string,
    plan: (live: JsonObject) => PatchOperation[],
  ): Promise<{ patch: object[]; result: JsonObject }> {
    for (let [live, tries] = [known, 1]; ; tries++) {
      const patch = pinned(live, plan(live));
      try {
        return { patch, result: patch.length > 0 ? await this.client.patch(patch, subresource) : live };
      } catch (error) {
        const newer = statusOf(error) === 422 && tries < TRIES ? await this.client.read() : live;
        if (versionOf(newer) === versionOf(live)) throw error;
        live = newer;
      }
    }
  }
}
