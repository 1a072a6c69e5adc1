import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Guard } from '../../src/engine/guard/guard.js';
import { Policy } from '../../src/engine/policy/policy.js';
import { WebhookServer } from '../../src/webhook/server/webhook-server.js';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { CertificateSupply } from '../../src/webhook/tls/certificate-supply.js';
import { httpsClient } from '../support/https.js';
import { clobber } from '../support/objects.js';
import { freePort, scratchFolder } from '../support/processes.js';

const host = '127.0.0.1';
const refused = { cause: { code: 'ECONNREFUSED' } };
const signalListeners = () => ['SIGTERM', 'SIGINT'].map((signal) => process.listenerCount(signal));

async function serverWith(options = {}) {
  const [certDir, listener] = [scratchFolder(), { loaded: vi.fn(), failed: vi.fn() }];
  const server = new WebhookServer({
    guard: new Guard(new Policy()),
    recorder: { record() {}, fault() {} },
    metrics: new Metrics(),
    certificates: new CertificateSupply({ host, certDir, certLifetime: 3600, ...options }, listener),
    requireClientCertificate: false,
  });
  const addresses = { host, port: await freePort(), metricsPort: await freePort() };
  const readiness = async () => (await fetch(`http://${host}:${addresses.metricsPort}/readyz`)).text();
  const review = () =>
    httpsClient(addresses.port, { ca: readFileSync(join(certDir, 'ca.crt')) })('POST', '/validate', clobber());
  return { server, listener, addresses, readiness, review };
}

test('it serves both ports from start to close, and listens for no signal', async () => {
  const before = signalListeners();
  const { server, addresses, readiness, review } = await serverWith();
  expect(await server.start(addresses)).toEqual({
    url: `https://${host}:${addresses.port}`,
    metricsUrl: `http://${host}:${addresses.metricsPort}`,
  });
  expect([await readiness(), (await review()).code, signalListeners()]).toEqual(['ok\n', 200, before]);
  await server.close();
  await expect(review()).rejects.toMatchObject(refused.cause);
  await expect(readiness()).rejects.toThrow();
});

test('a start that fails leaves no port open', async () => {
  const { server, addresses, readiness } = await serverWith();
  await expect(server.start({ ...addresses, port: addresses.metricsPort })).rejects.toThrow('EADDRINUSE');
  await expect(readiness()).rejects.toMatchObject(refused);
});

test('it is unready while it waits for a certificate, and close ends the wait', async () => {
  const store = { read: () => Promise.reject(new Error('no Secret')) };
  const { server, listener, addresses, readiness } = await serverWith({ store });
  const started = server.start(addresses).catch((error) => error.name);
  await expect.poll(() => listener.failed.mock.calls[0]).toEqual([new Error('no Secret'), false]);
  expect(await readiness()).toBe('no valid certificate\n');
  await server.close();
  expect(await started).toBe('AbortError');
});
