// Replicas of patchguard that share a certificate and a policy file, behind one address.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { startServe } from './guard-process.js';
import { httpsClient } from './https.js';
import { jsonLines, scratchFile, scratchFolder, until } from './processes.js';

/**
 * Balances calls, where a Service balances connections and may leave one replica idle. Each hook has its own turn,
 * or one replica would get every mutating call and the other every validating one.
 */
async function startFront(tls, serving) {
  const turns = {};
  const server = createServer(tls, async (request, response) => {
    const [hook] = request.url.split('?');
    turns[hook] = (turns[hook] ?? 0) + 1;
    const replica = serving()[turns[hook] % serving().length];
    try {
      const { code, raw } = await replica.call('POST', request.url, await buffer(request));
      response.writeHead(code, { 'content-type': 'application/json' }).end(raw);
    } catch {
      response.destroy();
    }
  });
  server.keepAliveTimeout = 120_000; // longer than the API server's
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

/** They start in dry-run mode. Calls go in turn to those in `serving`, which a test may narrow. */
export async function startReplicas(count, policy = {}) {
  const policyOf = (mode) => JSON.stringify({ mode, ...(mode !== 'dry-run' && policy), unmask: [{ paths: ['spec'] }] });
  const [certDir, policyFile] = [scratchFolder(), scratchFile('policy.yaml', policyOf('dry-run'))];
  const read = (name) => readFileSync(join(certDir, name));
  const all = [];
  while (all.length < count) {
    const replica = await startServe(['serve', '--cert-dir', certDir, '--policy', policyFile]);
    all.push(Object.assign(replica, { call: httpsClient(replica.port, { ca: read('ca.crt') }) }));
  }
  const modeOf = ({ stderr }) => jsonLines(stderr).findLast(({ msg }) => msg === 'policy loaded').mode;
  const replicas = {
    all,
    serving: all,
    ca: read('ca.crt'),
    port: await startFront({ cert: read('tls.crt'), key: read('tls.key') }, () => replicas.serving),
    findings: () => all.flatMap((replica) => replica.findings()),
    async switchTo(mode) {
      writeFileSync(policyFile, policyOf(mode));
      for (const replica of all) await until(() => modeOf(replica) === mode, replica);
    },
  };
  return replicas;
}
