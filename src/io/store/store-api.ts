import type { KubeConfig } from '@kubernetes/client-node';
import { type JsonObject, textField } from '../../engine/fields/json.js';
import { unlessGone } from '../kube/api-error.js';
import {
  bodyOf,
  CALL_TIMEOUT_MS,
  type Call,
  type Page,
  pages,
  parseAnswer,
  request,
  type WatchEvent,
  watch,
} from '../kube/request.js';
import { QUOTA_RESOURCE } from './store-quota.js';
import { STORE_API_VERSION } from './store-resource.js';

export interface StoreApi {
  list(part: 'whole' | 'metadata'): AsyncIterable<Page>;
  /** Changes to metadata, until the API server ends the watch. */
  watch(resourceVersion: string): AsyncIterable<WatchEvent>;
  read(name: string): Promise<JsonObject | undefined>;
  /** Creates a resource that has no resourceVersion, and replaces one that has. */
  write(resource: JsonObject): Promise<JsonObject>;
  /** Answers 409 if the record has changed since. */
  remove(name: string, resourceVersion: string): Promise<unknown>;
  /** Gives a ResourceQuota its first count, which Kubernetes takes up to five minutes to do for a new CRD. */
  countFor(quota: string, records: number): Promise<void>;
}

// A whole record may be hundreds of KiB.
const PAGE_SIZE = { whole: 100, metadata: 500 };

const partial = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

export function storeApi(config: KubeConfig, namespace: string): StoreApi {
  const root = `/apis/${STORE_API_VERSION}/namespaces/${encodeURIComponent(namespace)}/findings`;
  const open = (path: string, options: Partial<Call>) =>
    request(config, root + path, { timeoutMs: CALL_TIMEOUT_MS, ...options });
  const call = async (path: string, options: Partial<Call> = {}): Promise<JsonObject> =>
    parseAnswer(await bodyOf(await open(path, options)));

  return {
    list: (part) =>
      pages(config, root, PAGE_SIZE[part], part === 'metadata' ? partial('PartialObjectMetadataList') : undefined),
    watch: (resourceVersion) => watch(config, root, resourceVersion, partial('PartialObjectMetadata')),
    read: (name) => call(`/${name}`).catch(unlessGone),
    write(resource) {
      const exists = textField(resource.metadata, 'resourceVersion') !== '';
      const path = exists ? `/${textField(resource.metadata, 'name')}` : '';
      return call(path, { send: { method: exists ? 'PUT' : 'POST', body: JSON.stringify(resource) } });
    },
    remove(name, resourceVersion) {
      const body = JSON.stringify({ preconditions: { resourceVersion } });
      return call(`/${name}`, { send: { method: 'DELETE', body } }).catch(unlessGone);
    },
    async countFor(quota, records) {
      const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/resourcequotas/${quota}/status`;
      const patch = JSON.stringify([{ op: 'add', path: '/status/used', value: { [QUOTA_RESOURCE]: `${records}` } }]);
      await bodyOf(await request(config, path, { patch, timeoutMs: CALL_TIMEOUT_MS }));
    },
  };
}
