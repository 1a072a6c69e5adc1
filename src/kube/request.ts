import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import { ApiError } from './api-error.js';

export interface Call {
  readonly timeoutMs: number;
  /** A JSON Patch. With neither this nor `send`, the call is a GET. */
  readonly patch?: string;
  readonly send?: { readonly method: 'POST' | 'PUT' | 'DELETE'; readonly body: string };
  readonly accept?: string;
}

/** One call to the API server, for what the library's typed clients cannot read, or make a TLS handshake for. The timeout covers the body too. */
export async function request(config: KubeConfig, path: string, call: Call): Promise<IncomingMessage> {
  const { timeoutMs, patch, accept = 'application/json' } = call;
  const { method, body } = call.send ?? { method: patch ? 'PATCH' : 'GET', body: patch };
  const url = new URL((config.getCurrentCluster()?.server ?? '').replace(/\/$/, '') + path);
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  // The library's agent makes a TLS handshake for each call. Node's own keeps the connection between polls.
  if (!config.getCurrentCluster()?.proxyUrl) options.agent = undefined;
  const headers = {
    ...options.headers,
    accept,
    'user-agent': 'patchguard',
    ...(body && {
      'content-type': patch ? 'application/json-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(body),
    }),
  };
  return new Promise((resolve, reject) => {
    const send = url.protocol === 'http:' ? httpRequest : httpsRequest;
    send(url, { ...options, method, headers, signal: AbortSignal.timeout(timeoutMs) }, resolve)
      .on('error', reject)
      .end(body);
  });
}

/** The body of an answer. Any answer but a success is thrown. */
export async function bodyOf(response: IncomingMessage): Promise<string> {
  const [code = 0, body] = [response.statusCode, await text(response)];
  if (code >= 300) throw new ApiError(code, body);
  return body;
}
