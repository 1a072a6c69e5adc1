import type { KubeConfig } from '@kubernetes/client-node';
import { type JsonObject, objectField, textField } from '../fields/json.js';
import { unlessGone } from '../kube/api-error.js';
import { CALL_TIMEOUT_MS } from '../kube/connection.js';
import { bodyOf, type Call, type Page, pages, parseAnswer, request } from '../kube/request.js';
import { STORE_API_VERSION } from './store-record.js';

export interface StoreApi {
  list(part: 'whole' | 'metadata'): AsyncIterable<Page>;
  /** Changes to metadata, until the API server ends the watch. */
  watch(resourceVersion: string): AsyncIterable<{ readonly type: string; readonly metadata: JsonObject }>;
  read(name: string): Promise<JsonObject | undefined>;
  /** Creates a resource that has no resourceVersion, and replaces one that has. */
  write(resource: JsonObject): Promise<JsonObject>;
  /** Answers 409 if the record has changed since. */
  remove(name: string, resourceVersion: string): Promise<unknown>;
}

// A whole record may be hundreds of KiB.
const PAGE_SIZE = { whole: 100, metadata: 500 };
const WATCH_SECONDS = 600;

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
    async *watch(resourceVersion) {
      const response = await open(`?watch=true&resourceVersion=${resourceVersion}&timeoutSeconds=${WATCH_SECONDS}`, {
        accept: partial('PartialObjectMetadata'),
        timeoutMs: WATCH_SECONDS * 1000 + CALL_TIMEOUT_MS,
      });
      if (response.statusCode !== 200) await bodyOf(response); // throws
      let rest = '';
      for await (const chunk of response.setEncoding('utf8')) {
        const lines = `${rest}${chunk}`.split('\n');
        rest = lines.pop() ?? '';
        for (const event of lines.map(parseAnswer))
          yield { type: textField(event, 'type'), metadata: objectField(event.object, 'metadata') };
      }
    },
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
  };
}
