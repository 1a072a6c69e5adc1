import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

/** Calls one loopback port. `raw` keeps what JSON.parse would round. */
export function httpsClient(port, tls) {
  const agent = new Agent({ keepAlive: true, ...tls });
  return (method, path, body, headers = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        host: '127.0.0.1',
        port,
        method,
        path,
        agent,
        headers: { 'content-type': 'application/json', ...headers },
      };
      const read = async (response) => {
        const raw = await text(response);
        const isJson = response.headers['content-type']?.includes('json');
        const { statusCode: code, headers } = response;
        return { code, raw, headers, body: isJson ? JSON.parse(raw) : {}, warning: headers.warning ?? '' };
      };
      request(options, (response) => read(response).then(resolve, reject))
        .on('error', reject)
        .end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    });
}
