import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import { field, type Json, type JsonObject, listField, objectField } from '../../engine/fields/json.js';
import { groupBy } from '../../engine/text/collections.js';
import { ApiError, unlessGone } from './api-error.js';
import { DISCOVERY, type Resource, resourcesIn } from './discovery.js';
import { bodyOf, CALL_TIMEOUT_MS, type Call, pages, request } from './request.js';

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
    const all: Json[] = [];
    for await (const { items } of pages(this.config, path, 500)) all.push(...items);
    return all;
  }

  /** The metadata of the first `limit` objects. */
  async sample(path: string, limit: number, labelSelector = ''): Promise<JsonObject[]> {
    const query = new URLSearchParams({ limit: String(limit), labelSelector });
    const page = await this.call(`${path}?${query}`, { accept: METADATA });
    return listField(page, 'items').map((item) => objectField(item, 'metadata'));
  }

  /** The metadata of all objects, a page at a time. */
  async *metadata(path: string): AsyncGenerator<JsonObject> {
    for await (const { items } of pages(this.config, path, 500, METADATA))
      yield* items.map((item) => objectField(item, 'metadata'));
  }

  /** Each version of each resource, the most preferred first. */
  async served(): Promise<Resource[]> {
    const lists = await Promise.all(['/apis', '/api'].map((base) => this.call(base, { accept: DISCOVERY })));
    return lists.flatMap(resourcesIn);
  }

  /** Each resource once, in its most preferred version. */
  async resources(): Promise<Resource[]> {
    const versions = groupBy(await this.served(), ({ plural, group }) => `${plural}.${group}`);
    return [...versions.values()].flatMap((all) => all.slice(0, 1));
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
    const code = response.statusCode ?? 0;
    const body = await text(response);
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
