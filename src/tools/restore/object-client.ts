import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import jsonPatch from 'fast-json-patch';
import { field, isObject, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import type { PatchOperation } from '../../engine/fields/json-patch.js';
import { tryPatch } from '../../engine/fields/json-patch.js';
import { parseExact, stringifyExact } from '../../engine/fields/json-text.js';
import { RESTORE_MANAGER } from '../../engine/policy/built-in.js';
import { causesOf, statusOf } from '../../io/kube/api-error.js';
import { bodyOf, CALL_TIMEOUT_MS, type Call, request } from '../../io/kube/request.js';
import { RestoreRefused } from './restore-plan.js';

const TRIES = 30;
const LONGEST_PAUSE_MS = 300;

const versionOf = (object: JsonObject): string => textField(object.metadata, 'resourceVersion');

/** The positions in a patch, and the checks behind it, hold for the version that it was made for. */
const pinned = (live: JsonObject, patch: readonly PatchOperation[]): object[] => [
  { op: 'test', path: '/metadata/resourceVersion', value: versionOf(live) },
  ...patch,
];

/** Pins only the places that the patch writes to, or the lists that hold them. A test for null passes on no value. */
function pinnedLoosely(live: JsonObject, patch: readonly PatchOperation[]): object[] {
  const tests = new Map<string, Json>([['/metadata/uid', textField(live.metadata, 'uid')]]);
  for (const { path } of patch) {
    let pointer = '';
    let value: Json | undefined = live;
    for (const token of path.split('/').slice(1)) {
      if (!isObject(value)) break;
      pointer += `/${token}`;
      value = field(value, jsonPatch.unescapePathComponent(token));
    }
    tests.set(pointer, value ?? null);
  }
  return [...[...tests].map(([path, value]) => ({ op: 'test', path, value })), ...patch];
}

/** A test compares text as Go writes it. */
const asGoWrites = (json: string): string =>
  json.replace(/[<>&\u2028\u2029]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A test that fails gets a 422 too, but one that names no invalid field. */
const isConflict = (error: unknown): boolean =>
  statusOf(error) === 409 || (statusOf(error) === 422 && causesOf(error).length === 0);

interface ClientOptions {
  readonly hasStatus?: boolean;
  /** Edits change only this client's copy, so that each step of a plan sees those before it. */
  readonly isPlan?: boolean;
}

/** Reads, creates and patches one object of any kind. The library's typed clients would round its large integers. */
export class ObjectClient {
  private readonly config: KubeConfig;
  private readonly path: string;
  private readonly options: ClientOptions;
  private latest?: JsonObject;

  constructor(config: KubeConfig, path: string, options: ClientOptions = {}) {
    this.config = config;
    this.path = path;
    this.options = options;
  }

  read(): Promise<JsonObject> {
    return this.call(this.path);
  }

  /** Undefined where there is none. */
  find(): Promise<JsonObject | undefined> {
    return this.read().catch((error: unknown) => (statusOf(error) === 404 ? undefined : Promise.reject(error)));
  }

  create(object: JsonObject): Promise<JsonObject> {
    const send = { method: 'POST', body: stringifyExact(object) } as const;
    return this.call(`${posix.dirname(this.path)}?fieldManager=${RESTORE_MANAGER}`, { send });
  }

  /** Sends what `plan` makes of the object, and plans anew while others get in first. It returns the object as it then is. */
  async edit(plan: (live: JsonObject) => readonly PatchOperation[], inStatus = false): Promise<JsonObject> {
    const subresource = inStatus && this.options.hasStatus ? '/status' : '';
    let live = this.latest ?? (await this.read());
    if (this.options.isPlan) {
      this.latest = tryPatch(live, plan(live)) ?? live;
      return this.latest;
    }
    for (let tries = 0; tries < TRIES; tries++) {
      const patch = plan(live);
      if (patch.length === 0) return live;
      // Beside a busy controller no resourceVersion lasts long enough, and a loose pin may trip over a number's spelling.
      const isLoose = tries % 2 === 1;
      const body = asGoWrites(stringifyExact((isLoose ? pinnedLoosely : pinned)(live, patch)));
      try {
        return await this.call(`${this.path}${subresource}?fieldManager=${RESTORE_MANAGER}`, { patch: body });
      } catch (error) {
        if (!isConflict(error)) throw error;
        if (isLoose) await sleep(Math.random() * LONGEST_PAUSE_MS);
        const tried = versionOf(live);
        live = await this.read();
        if (versionOf(live) === tried && !isLoose) throw error;
      }
    }
    throw new RestoreRefused(
      `another writer changed the same fields during each of ${TRIES} tries: pause it, and run this again`,
    );
  }

  private async call(path: string, write?: Pick<Call, 'patch' | 'send'>): Promise<JsonObject> {
    // A write waits for the cluster's webhooks too.
    const response = await request(this.config, path, { ...write, timeoutMs: 6 * CALL_TIMEOUT_MS });
    this.latest = parseExact(await bodyOf(response)) as JsonObject;
    return this.latest;
  }
}
