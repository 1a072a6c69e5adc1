import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';

export interface Call {
  readonly timeoutMs: number;
  /** A JSON Patch. Without one, the call is a GET. */
  readonly patch?: string;
}

/** One call to the API server, for what the library's typed clients cannot read. The timeout covers the body too. */
export async function request(config: KubeConfig, path: string, { timeoutMs, patch }: Call): Promise<IncomingMessage> {
  const url = new URL((config.getCurrentCluster()?.server ?? '').replace(/\/$/, '') + path);
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  // The library's agent makes a TLS handshake for each call. Node's own keeps the connection between polls.
  if (!config.getCurrentCluster()?.proxyUrl) options.agent = undefined;
  const headers = {
    ...options.headers,
    accept: 'application/json',
    'user-agent': 'patchguard',
    ...(patch && { 'content-type': 'application/json-patch+json' }),
  };
  return new Promise((resolve, reject) => {
    const send = url.protocol === 'http:' ? httpRequest : httpsRequest;
    send(url, { ...options, method: patch ? 'PATCH' : 'GET', headers, signal: AbortSignal.timeout(timeoutMs) }, resolve)
      .on('error', reject)
      .end(patch);
  });
}
