import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig } from '@kubernetes/client-node';
import { isObject, type JsonObject, listField, objectField, textField } from '../../engine/fields/json.js';
import { ApiError, continuationOf } from './api-error.js';
import { forgetCredential } from './credentials.js';

export const CALL_TIMEOUT_MS = 5000;

export interface Call {
  readonly timeoutMs: number;
  /** A JSON Patch. With neither this nor `send`, the call is a GET. */
  readonly patch?: string;
  /** With PATCH, a server-side apply. */
  readonly send?: { readonly method: 'POST' | 'PUT' | 'DELETE' | 'PATCH'; readonly body: string };
  readonly accept?: string;
}

function send(config: KubeConfig, options: RequestOptions, path: string, call: Call): Promise<IncomingMessage> {
  const { timeoutMs, patch, accept = 'application/json' } = call;
  const { method, body } = call.send ?? { method: patch ? 'PATCH' : 'GET', body: patch };
  const url = new URL((config.getCurrentCluster()?.server ?? '').replace(/\/$/, '') + path);
  // The library's agent makes a TLS handshake for each call. Node's own keeps the connection between polls.
  if (!config.getCurrentCluster()?.proxyUrl) options.agent = undefined;
  const headers = {
    ...options.headers,
    accept,
    'user-agent': 'patchguard',
    ...(body && {
      'content-type': `application/${patch ? 'json-patch+json' : method === 'PATCH' ? 'apply-patch+yaml' : 'json'}`,
      'content-length': Buffer.byteLength(body),
    }),
  };
  // Go trusts an intermediate CA by itself, where Node looks for its root.
  const trust = { allowPartialTrustChain: true };
  return new Promise((resolve, reject) => {
    const open = url.protocol === 'http:' ? httpRequest : httpsRequest;
    open(url, { ...options, ...trust, method, headers, signal: AbortSignal.timeout(timeoutMs) }, resolve)
      .on('error', reject)
      .end(body);
  });
}

/** As in client-go. */
const MAX_RETRIES = 10;
const AFTER_RESET_MS = 1000;

/**
 * Every call to the API server. It tries again where the answer says when to, where a GET's connection is reset, and
 * once where an exec plugin's credential is refused. The timeout covers those waits, and the body too. The library's
 * typed clients do none of this.
 */
export async function request(config: KubeConfig, path: string, call: Call): Promise<IncomingMessage> {
  let deadline = Date.now() + call.timeoutMs;
  let hasRenewed = false;
  for (let retries = 0; ; retries++) {
    const options: RequestOptions = {};
    const signingFrom = Date.now();
    await config.applyToHTTPSOptions(options);
    deadline += Date.now() - signingFrom; // a plugin may wait for a person to log in
    const mayWait = (ms: number): boolean => Date.now() + ms < deadline && retries < MAX_RETRIES;
    const sentAt = performance.now();
    const response = await send(config, options, path, {
      ...call,
      timeoutMs: Math.max(deadline - Date.now(), 1),
    }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ECONNRESET' || call.patch || call.send || !mayWait(AFTER_RESET_MS)) throw error;
      return sleep(AFTER_RESET_MS, undefined);
    });
    if (!response) continue;
    const { statusCode = 0, headers } = response;
    const renews: boolean = statusCode === 401 && !hasRenewed && forgetCredential(config, sentAt);
    const asked = statusCode === 429 || statusCode >= 500 ? 1000 * Number(headers['retry-after']) : Number.NaN;
    const waitMs = renews ? 0 : asked;
    hasRenewed ||= renews;
    if (!mayWait(waitMs)) return response;
    response.resume();
    await sleep(waitMs);
  }
}

/** The body of an answer. Any answer but a success is thrown. */
export async function bodyOf(response: IncomingMessage): Promise<string> {
  const code = response.statusCode ?? 0;
  const body = await text(response);
  if (code >= 300) throw new ApiError(code, body);
  return body;
}

export function parseAnswer(answer: string): JsonObject {
  try {
    return JSON.parse(answer) as JsonObject;
  } catch {
    throw new Error('the answer is not JSON'); // the parser's message would quote values
  }
}

export interface Page {
  readonly items: readonly JsonObject[];
  readonly resourceVersion: string;
}

const PAGE_TIMEOUT_MS = 30_000;

/** A listing that expires on the way goes on from where it was. Each page bears the first one's resourceVersion. */
export async function* pages(config: KubeConfig, path: string, limit: number, accept?: string): AsyncGenerator<Page> {
  let next = '';
  let resourceVersion = '';
  do {
    const query = `${path.includes('?') ? '&' : '?'}limit=${limit}&continue=${encodeURIComponent(next)}`;
    const page = await bodyOf(await request(config, path + query, { accept, timeoutMs: PAGE_TIMEOUT_MS })).then(
      parseAnswer,
      (error: unknown): JsonObject => {
        if (!continuationOf(error) || continuationOf(error) === next) throw error;
        return { metadata: { continue: continuationOf(error) } };
      },
    );
    resourceVersion ||= textField(page.metadata, 'resourceVersion');
    yield { items: listField(page, 'items').filter(isObject), resourceVersion };
    next = textField(page.metadata, 'continue');
  } while (next);
}

/** Creates the object or makes it so, whoever set its fields before. */
export async function apply(config: KubeConfig, collection: string, object: JsonObject): Promise<void> {
  const path = `${collection}/${textField(object.metadata, 'name')}?fieldManager=patchguard&force=true`;
  const send = { method: 'PATCH', body: JSON.stringify(object) } as const;
  await bodyOf(await request(config, path, { send, timeoutMs: PAGE_TIMEOUT_MS }));
}

export interface WatchEvent {
  readonly isDeleted: boolean;
  readonly object: JsonObject;
}

const WATCH_SECONDS = 300;

/** The changes since a listing, until the API server ends the watch. The library's watch cannot ask for metadata alone. */
export async function* watch(
  config: KubeConfig,
  path: string,
  since: string,
  accept?: string,
): AsyncGenerator<WatchEvent> {
  const query = `?watch=true&resourceVersion=${since}&timeoutSeconds=${WATCH_SECONDS}`;
  const response = await request(config, path + query, { accept, timeoutMs: (WATCH_SECONDS + 5) * 1000 });
  if (response.statusCode !== 200) await bodyOf(response); // throws
  try {
    for await (const line of createInterface({ input: response })) {
      const event = parseAnswer(line);
      if (event.type === 'ERROR') return;
      yield { isDeleted: event.type === 'DELETED', object: objectField(event, 'object') };
    }
  } finally {
    response.destroy();
  }
}
