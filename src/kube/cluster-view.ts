import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import { field, isObject, type Json, type JsonObject, listField, objectField, textField } from '../fields/json.js';
import { ApiError, unlessGone } from './api-error.js';
import { CALL_TIMEOUT_MS } from './connection.js';
import { bodyOf, type Call, request } from './request.js';

export interface Resource {
  readonly group: string;
  readonly plural: string;
  /** As in `/apis/apps/v1`, in the most preferred version that has it. */
  readonly root: string;
}

const DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
const READ_TIMEOUT_MS = 3 * CALL_TIMEOUT_MS;
/** Two hooks may take 30 s each. */
const WRITE_TIMEOUT_MS = 60_000 + CALL_TIMEOUT_MS;

/** Calls that leave a cluster as it was. */
export class ClusterView {
  private readonly config: KubeConfig;

  constructor(config: KubeConfig) {
    this.config = config;
  }

  /** Undefined where there is no such object. */
  read(path: string): Promise<JsonObject | undefined> {
    return this.call(path).catch(unlessGone);
  }

  async list(path: string): Promise<Json[]> {
    return listField(await this.call(path), 'items');
  }

  /** The metadata of the first `limit` objects. */
  async sample(path: string, limit: number, labelSelector = ''): Promise<JsonObject[]> {
    const query = new URLSearchParams({ limit: String(limit), labelSelector });
    const page = await this.call(`${path}?${query}`, { accept: METADATA });
    return listField(page, 'items').map((item) => objectField(item, 'metadata'));
  }

  /** Those that can be listed and patched. */
  async resources(): Promise<Resource[]> {
    const found = new Map<string, Resource>();
    for (const base of ['/apis', '/api']) {
      for (const item of listField(await this.call(base, { accept: DISCOVERY }), 'items')) {
        const group = textField(field(item, 'metadata'), 'name');
        for (const version of listField(item, 'versions')) {
          const root = [base, group, textField(version, 'version')].filter(Boolean).join('/');
          for (const resource of listField(version, 'resources').filter(isObject)) {
            const plural = textField(resource, 'resource');
            const usable = ['list', 'patch'].every((verb) => listField(resource, 'verbs').includes(verb));
            if (usable && !found.has(`${plural}.${group}`)) found.set(`${plural}.${group}`, { group, plural, root });
          }
        }
      }
    }
    return [...found.values()];
  }

  async serviceAccountMay(namespace: string, name: string, resourceAttributes: JsonObject): Promise<boolean> {
    const user = `system:serviceaccount:${namespace}:${name}`;
    const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
    const body = JSON.stringify({ spec: { user, groups, resourceAttributes } });
    const review = await this.call('/apis/authorization.k8s.io/v1/subjectaccessreviews', {
      send: { method: 'POST', body },
    });
    return field(review.status, 'allowed') === true;
  }

  /** A write that is refused still has the warnings of the hooks that it reached. */
  async dryRunPatch(
    path: string,
    manager: string,
    patch: readonly JsonObject[],
  ): Promise<{ warnings: string[]; refusal?: ApiError }> {
    const response = await request(this.config, `${path}?dryRun=All&fieldManager=${manager}`, {
      patch: JSON.stringify(patch),
      timeoutMs: WRITE_TIMEOUT_MS,
    });
    const [code = 0, body] = [response.statusCode, await text(response)];
    // A proxy may join the headers into one.
    const quoted = String(response.headers.warning).matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g);
    return {
      warnings: [...quoted].map(([, warning = '']) => warning.replace(/\\(.)/g, '$1')),
      refusal: code >= 300 ? new ApiError(code, body) : undefined,
    };
  }

  private async call(path: string, call?: Partial<Call>): Promise<JsonObject> {
    const response = await request(this.config, path, { timeoutMs: READ_TIMEOUT_MS, ...call });
    return JSON.parse(await bodyOf(response)) as JsonObject;
  }
}
