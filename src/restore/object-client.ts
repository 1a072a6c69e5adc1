import type { KubeConfig } from '@kubernetes/client-node';
import { isObject, type JsonObject, listField, textField } from '../fields/json.js';
import { parseExact, stringifyExact } from '../fields/json-text.js';
import type { ObjectReference } from '../findings/finding.js';
import { unlessGone } from '../kube/api-error.js';
import { CALL_TIMEOUT_MS } from '../kube/connection.js';
import { bodyOf, request } from '../kube/request.js';
import { RESTORE_MANAGER } from '../policy/built-in.js';
import { RestoreRefused } from './restore-plan.js';

/** Reads and patches one object of any kind. The library's typed clients would round its large integers. */
export class ObjectClient {
  readonly hasStatusSubresource: boolean;
  private readonly config: KubeConfig;
  private readonly path: string;

  constructor(config: KubeConfig, path: string, hasStatusSubresource: boolean) {
    this.config = config;
    this.path = path;
    this.hasStatusSubresource = hasStatusSubresource;
  }

  read(): Promise<JsonObject> {
    return call(this.config, this.path);
  }

  patch(operations: readonly object[], subresource: string): Promise<JsonObject> {
    const path = `${this.path}${subresource}?fieldManager=${RESTORE_MANAGER}`;
    return call(this.config, path, stringifyExact(operations));
  }
}

const segments = (...parts: string[]): string => parts.map((part) => `/${encodeURIComponent(part)}`).join('');

/** Finds where objects are served, asking once for each API version. */
export class ObjectFinder {
  private readonly config: KubeConfig;
  private readonly served = new Map<string, Promise<JsonObject | undefined>>();

  constructor(config: KubeConfig) {
    this.config = config;
  }

  async find({ apiVersion, kind, namespace, name }: ObjectReference): Promise<ObjectClient> {
    const base = segments(apiVersion.includes('/') ? 'apis' : 'api', ...apiVersion.split('/'));
    const served = this.served.get(base) ?? call(this.config, base).catch(unlessGone);
    this.served.set(base, served);
    const resources = listField(await served, 'resources').filter(isObject);
    const resource = resources.find((each) => each.kind === kind && !textField(each, 'name').includes('/'));
    if (!resource)
      throw new RestoreRefused(
        `this cluster does not serve ${kind} in ${apiVersion}, the version of the finding's paths`,
      );
    const plural = textField(resource, 'name');
    const path = base + (resource.namespaced ? segments('namespaces', namespace) : '') + segments(plural, name);
    return new ObjectClient(
      this.config,
      path,
      resources.some((each) => each.name === `${plural}/status`),
    );
  }
}

async function call(config: KubeConfig, path: string, patch?: string): Promise<JsonObject> {
  // A patch waits for the cluster's webhooks too.
  const response = await request(config, path, { patch, timeoutMs: 6 * CALL_TIMEOUT_MS });
  return parseExact(await bodyOf(response)) as JsonObject;
}
