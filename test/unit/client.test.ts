// What client-go does with servers that a test's control plane cannot play.
import { once } from 'node:events';
import { createServer as httpServer } from 'node:http';
import { createServer as httpsServer } from 'node:https';
import { createServer as tcpServer } from 'node:net';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DecisionFeed } from '../../src/io/decisions/decision-feed.js';
import { loadKubeConfig } from '../../src/io/kube/kubeconfig.js';
import { bodyOf, request } from '../../src/io/kube/request.js';
import { scratchFile } from '../support/processes.js';

const pauses = vi.hoisted((): number[] => []);
vi.mock('node:timers/promises', () => ({
  setTimeout: (ms) => (pauses.push(ms) < 8 ? Promise.resolve() : new Promise(() => {})),
}));

async function addressOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

async function call(cluster, user = {}, options = {}) {
  pauses.length = 0;
  const content = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    clusters: [{ name: 'a', cluster }],
    users: [{ name: 'a', user }],
  };
  const config = loadKubeConfig({ kubeconfig: scratchFile('config', JSON.stringify(content)) });
  return bodyOf(await request(config, '/api', { timeoutMs: 20_000, ...options }));
}

function certificate(name, isCa, issuer?) {
  return generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    ca: issuer && { key: issuer.private, cert: issuer.cert },
    extensions: [
      { name: 'basicConstraints', cA: isCa },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
    ],
  });
}

test('an intermediate CA is trusted and no other, and a client certificate keeps an exec plugin from running', async () => {
  const root = await certificate('root', true);
  const middle = await certificate('middle', true, root);
  const other = await certificate('other', true, root);
  const leaf = await certificate('leaf', false, middle);
  const address = await addressOf(httpsServer({ cert: leaf.cert, key: leaf.private }, (_, answer) => answer.end('ok')));
  const trusting = ({ cert }) => ({ server: `https://${address}`, 'certificate-authority-data': btoa(cert) });
  const user = {
    'client-certificate-data': btoa(leaf.cert),
    'client-key-data': btoa(leaf.private),
    exec: { command: 'false' },
  };
  expect(await call(trusting(middle), user)).toBe('ok');
  await expect(call(trusting(other))).rejects.toThrow('certificate');
});

test.each([{ token: 'hunter2' }, { username: 'a', password: 'hunter2' }, { exec: { command: 'false' } }])(
  'plain HTTP carries impersonation, and nothing of %j',
  async (user) => {
    const address = await addressOf(httpServer(({ headers }, answer) => answer.end(JSON.stringify(headers))));
    const headers = JSON.parse(await call({ server: `http://${address}` }, { ...user, as: 'someone' }));
    expect(Object.keys(headers).sort()).toEqual(['accept', 'connection', 'host', 'impersonate-user', 'user-agent']);
  },
);

test('after a reset a GET is sent again, and a write is not', async () => {
  const methods = [];
  const address = await addressOf(
    httpServer(({ method, socket }, answer) =>
      methods.push(method) === 2 ? answer.end('ok') : socket.resetAndDestroy(),
    ),
  );
  const cluster = { server: `http://${address}` };
  expect(await call(cluster)).toBe('ok');
  await expect(call(cluster, {}, { patch: '[]' })).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(methods).toEqual(['GET', 'GET', 'PATCH']);
});

test("a SOCKS proxy is told the server's name", async () => {
  const NO_LOGIN = Buffer.from([5, 0]);
  let asked = '';
  const address = await addressOf(
    tcpServer(async (socket) => {
      await once(socket, 'data');
      socket.write(NO_LOGIN);
      asked = String(await once(socket, 'data'));
      socket.end();
    }),
  );
  await expect(call({ server: 'https://localhost', 'proxy-url': `socks5://${address}` })).rejects.toThrow();
  expect(asked).toContain('localhost');
});

test('the watch on decisions backs off while it keeps ending at once', async () => {
  pauses.length = 0;
  const random = vi.spyOn(Math, 'random').mockReturnValue(0);
  onTestFinished(() => random.mockRestore());
  await new DecisionFeed({ async *list() {}, async *watch() {} }, { changed() {}, failed() {} }).start();
  await expect.poll(() => pauses).toEqual([500, 1000, 2000, 4000, 8000, 16_000, 16_000, 16_000]);
});
