import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { generate } from 'selfsigned';

/** Serves `convert(object, apiVersion)` on loopback, and returns the `conversion` of a CRD that uses it. */
export async function startConversionWebhook(convert) {
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }];
  const pair = await generate([{ name: 'commonName', value: 'conversion' }], { algorithm: 'sha256', extensions });
  const server = createServer({ cert: pair.cert, key: pair.private }, async (call, answer) => {
    const { request, ...review } = await json(call);
    const apiVersion = request.desiredAPIVersion;
    const convertedObjects = request.objects.map((object) => ({ ...convert(object, apiVersion), apiVersion }));
    answer.setHeader('content-type', 'application/json');
    answer.end(
      JSON.stringify({ ...review, response: { uid: request.uid, result: { status: 'Success' }, convertedObjects } }),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const clientConfig = { url: `https://127.0.0.1:${server.address().port}/`, caBundle: btoa(pair.cert) };
  return { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
}
