// A webhook that allows everything and keeps what a real API server sends it.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { generate } from 'selfsigned';
import { objectIn } from './actors.js';
import { startControlPlane } from './control-plane.js';
import { BOTH_HOOKS, registerHooks } from './guarded-namespace.js';
import { ConfigMap } from './kinds.js';
import { jsonLines, ROOT, until } from './processes.js';
import { STORIES } from './stories.js';

const NAMESPACE = 'stories';
export const RECORDING = join(ROOT, 'test/fixtures/stories.jsonl.gz');

export const readRecording = () => jsonLines(gunzipSync(readFileSync(RECORDING)).toString());
export const writeRecording = (calls) =>
  writeFileSync(RECORDING, gzipSync(calls.map((call) => `${JSON.stringify(call)}\n`).join('')));

async function startWebhook(onCall) {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'recorder' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const server = createServer({ key, cert }, async (request, response) => {
    const review = await json(request);
    onCall({ stage: request.url.split(/[/?]/)[1], at: new Date().toISOString(), review });
    const { apiVersion, kind } = review;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.request.uid, allowed: true } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, ca: Buffer.from(cert), stop: () => server.close().closeAllConnections() };
}

/** With its watch cache on, the API server may try a write on an old copy first, and call the hooks twice. */
const startUncached = (binaries) => startControlPlane(binaries, { flags: ['--watch-cache=false'] });

/** Plays every story, and returns the calls of both hooks as lines for `patchguard replay`, each with its story. */
export async function recordStories(binaries) {
  const cluster = await startUncached(binaries);
  const heard = [];
  const webhook = await startWebhook((call) => heard.push(call));
  try {
    await cluster.createNamespace(NAMESPACE);
    await registerHooks(cluster, NAMESPACE, webhook, { updatesOnly: true });
    // Configurations take effect through a watch.
    const probe = objectIn(cluster, NAMESPACE, ConfigMap, 'probe').person();
    await probe.create({});
    await until(async () => {
      await probe.merge({ data: { heard: `${heard.length}` } });
      return BOTH_HOOKS.every((hook) => heard.some(({ stage }) => stage === hook));
    });

    const calls = [];
    for (const [story, [kind, ...steps]] of Object.entries(STORIES)) {
      const object = objectIn(cluster, NAMESPACE, kind);
      heard.length = 0;
      for (const step of steps) {
        const { code, raw } = await step(object);
        if (step.code ? code !== step.code : code >= 300) throw new Error(`${story}: the answer was ${code}: ${raw}`);
      }
      calls.push(...heard.map((call) => ({ story, ...call })));
    }
    return calls;
  } finally {
    webhook.stop();
  }
}
