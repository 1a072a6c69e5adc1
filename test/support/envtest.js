// Starts a control plane as controller-runtime 0.23's envtest does, in pkg/internal/testing: `process` has the search
// for binaries, the process groups, the folders and the stop, and `controlplane` the flags and the certificates.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { httpsClient } from './https.js';
import { freePort, until } from './processes.js';

const pathOf = (name) =>
  process.env[`TEST_ASSET_${name.toUpperCase().replace('-', '_')}`] ?? join(process.env.KUBEBUILDER_ASSETS, name);
const newFolder = () => mkdtempSync(join(tmpdir(), 'k8s_test_framework_'));
const named = (value) => [{ name: 'commonName', value }];
const EC = { keyType: 'ec', algorithm: 'sha256' };

/** A CA that stays in memory, and one certificate from it. */
async function certified(subject, extensions) {
  const ca = await generate(named('envtest-environment'), {
    ...EC,
    extensions: [{ name: 'basicConstraints', cA: true }],
  });
  const leaf = await generate(subject, { ...EC, ca: { key: ca.private, cert: ca.cert }, extensions });
  return { ca: ca.cert, cert: leaf.cert, key: leaf.private };
}

async function start(name, folder, args, isHealthy) {
  const child = spawn(pathOf(name), args, { stdio: 'ignore', detached: true });
  const exited = once(child, 'exit');
  await until(isHealthy, { child, stderr: `${name} stopped before it was ready` }, 60);
  return {
    pid: child.pid,
    async stop() {
      child.kill('SIGTERM');
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}

/** After a start that `isSlow`, envtest stops the API server and starts another at the same addresses. */
export async function startEnvtest(moreFlags = [], isSlow = false) {
  const [data, certs, etcdUrl, port] = [
    newFolder(),
    newFolder(),
    `http://127.0.0.1:${await freePort()}`,
    await freePort(),
  ];
  const etcdFlags = [
    `--advertise-client-urls=${etcdUrl}`,
    `--data-dir=${data}`,
    `--listen-client-urls=${etcdUrl}`,
    `--listen-peer-urls=http://127.0.0.1:${await freePort()}`,
    '--unsafe-no-fsync=true',
  ];
  const etcd = await start('etcd', data, etcdFlags, async () => (await fetch(`${etcdUrl}/health`)).ok);
  const serving = await certified(named('localhost'), [
    { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
  ]);
  const admin = await certified(
    [...named('admin'), { name: 'organizationName', value: 'system:masters' }],
    [{ name: 'extKeyUsage', clientAuth: true }],
  );
  const files = { 'apiserver.crt': serving.cert, 'apiserver.key': serving.key, 'client-cert-auth-ca.crt': admin.ca };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(certs, name), text);
  const help = spawnSync(pathOf('kube-apiserver'), ['--help'], { encoding: 'utf8' });
  if (help.status !== 0 || !/^\s*--secure-port\b/m.test(help.stdout)) throw new Error('unable to check for flags');

  const call = httpsClient(port, { ...admin, ca: serving.ca });
  const flags = [
    // envtest leaves these two out, and so needs a route to the outside.
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--authorization-mode=RBAC',
    '--bind-address=127.0.0.1',
    `--cert-dir=${certs}`,
    `--client-ca-file=${join(certs, 'client-cert-auth-ca.crt')}`,
    '--disable-admission-plugins=ServiceAccount',
    `--etcd-servers=${etcdUrl}`,
    `--secure-port=${port}`,
    `--service-account-issuer=https://127.0.0.1:${port}/`,
    `--service-account-key-file=${join(certs, 'apiserver.crt')}`,
    `--service-account-signing-key-file=${join(certs, 'apiserver.key')}`,
    '--service-cluster-ip-range=10.0.0.0/24',
    ...moreFlags,
  ];
  if (isSlow) await once(spawn(pathOf('kube-apiserver'), [...flags, '--no-such-flag'], { stdio: 'ignore' }), 'exit');
  const server = await start('kube-apiserver', certs, flags, async () => (await call('GET', '/healthz')).code === 200);
  await until(async () => (await call('GET', '/api/v1/namespaces/default')).code === 200);
  return { call, pid: server.pid, stop: () => server.stop().then(etcd.stop) };
}
