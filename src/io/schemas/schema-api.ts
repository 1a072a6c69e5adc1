import type { IncomingMessage } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { type Json, listField, objectField, textField } from '../../engine/fields/json.js';
import { statusOf } from '../kube/api-error.js';
import { pathOf } from '../kube/hook-path.js';
import { bodyOf, CALL_TIMEOUT_MS, request } from '../kube/request.js';
import type { SchemaApi } from './schema-store.js';
import { SlimDocument } from './slim-document.js';

export interface WebhookNames {
  readonly validatingWebhook?: string;
  readonly mutatingWebhook?: string;
}

/** Without paths and descriptions. A CRD of Cluster API's size takes about 20 kB. */
const MAX_DOCUMENT_MIB = 8;
/** The API server renders a document when it is first asked for. */
const DOCUMENT_TIMEOUT_MS = 3 * CALL_TIMEOUT_MS;
const ROOT = '/openapi/v3';

async function documentOf(response: IncomingMessage): Promise<string> {
  if (response.statusCode !== 200) return bodyOf(response);
  const document = new SlimDocument();
  for await (const chunk of response as AsyncIterable<Buffer>) {
    document.add(chunk);
    if (document.bytes > MAX_DOCUMENT_MIB * 2 ** 20) throw new Error(`it is over the limit of ${MAX_DOCUMENT_MIB} MiB`);
    // A socket that is never empty would keep the event loop to itself.
    await nextTurn();
  }
  return document.text;
}

/**
 * What any authenticated user may read, and patchguard's own webhook configurations. Each look at those also tells
 * `sawTokens` what their paths hold.
 */
export function schemaApi(
  config: KubeConfig,
  { validatingWebhook, mutatingWebhook }: WebhookNames,
  sawTokens?: (tokens: readonly string[]) => void,
): SchemaApi {
  const read = async (path: string): Promise<Json> =>
    JSON.parse(await bodyOf(await request(config, path, { timeoutMs: CALL_TIMEOUT_MS }))) as Json;

  async function groupsOf(resource: string, name: string | undefined): Promise<Json[]> {
    if (!name) return [];
    try {
      const found = await read(`/apis/admissionregistration.k8s.io/v1/${resource}/${encodeURIComponent(name)}`);
      const webhooks = listField(found, 'webhooks');
      sawTokens?.(webhooks.flatMap((webhook) => pathOf(webhook)?.token ?? []));
      const rules = webhooks.flatMap((webhook) => listField(webhook, 'rules'));
      return rules.flatMap((rule) => listField(rule, 'apiGroups'));
    } catch (error) {
      if (statusOf(error) === 404) return [];
      if (statusOf(error) === 403) return ['*'];
      throw error;
    }
  }

  return {
    async guardedGroups() {
      const found = await Promise.all([
        groupsOf('validatingwebhookconfigurations', validatingWebhook),
        groupsOf('mutatingwebhookconfigurations', mutatingWebhook),
      ]);
      const groups = new Set(found.flat().map(String));
      return groups.size === 0 || groups.has('*') ? 'all' : groups;
    },
    async index() {
      const urls = new Map<string, string>();
      for (const [path, entry] of Object.entries(objectField(await read(ROOT), 'paths'))) {
        const apiVersion = /^(?:api\/(?=[^/]+$)|apis\/(?=[^/]+\/[^/]+$))(.*)/.exec(path)?.[1];
        const url = textField(entry, 'serverRelativeURL');
        if (apiVersion && url.startsWith(`${ROOT}/`)) urls.set(apiVersion, url);
      }
      if (urls.size === 0) throw new Error(`${ROOT} lists no API`);
      return urls;
    },
    async document(url) {
      const get = (path: string): Promise<IncomingMessage> => request(config, path, { timeoutMs: DOCUMENT_TIMEOUT_MS });
      const response = await get(url);
      // A hash that is out of date is redirected to the one that this API server has.
      const moved = response.statusCode === 301 ? response.headers.location : undefined;
      if (!moved?.startsWith(`${ROOT}/`)) return { url, text: await documentOf(response) };
      response.resume();
      return { url: moved, text: await documentOf(await get(moved)) };
    },
  };
}
