// A real etcd and kube-apiserver on loopback.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { httpsClient } from './https.js';
import { CUSTOM_KINDS } from './kinds.js';
import { freePort, launch, run, scratchFolder, until } from './processes.js';

export function succeeded(response) {
  if (response.code >= 300) throw new Error(`the API server answered ${response.code}: ${response.raw}`);
  return response;
}

/** The clients of a control plane that is running. `address` is plain data, so that another process can use it. */
export function connectTo(binaries, address) {
  const { folder, port, token } = address;
  const caFile = join(folder, 'apiserver.crt');
  const send = httpsClient(port, { ca: readFileSync(caFile) });
  const call = (method, path, body, headers) =>
    send(method, path, body, { authorization: `Bearer ${token}`, ...headers });

  function kubeconfigFor(bearer, url = `https://127.0.0.1:${port}`) {
    const file = join(folder, `${randomUUID()}.kubeconfig`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': caFile } }],
      users: [{ name: 'test', user: { token: bearer } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config));
    return file;
  }
  const [kubeconfig, cache] = [kubeconfigFor(token), scratchFolder()];
  return {
    ...address,
    address,
    ca: readFileSync(caFile),
    call,
    kubeconfig,
    kubeconfigFor,
    auditLog: join(folder, 'audit.log'),
    kubectl: (args, input) =>
      run(binaries.kubectl, ['--kubeconfig', kubeconfig, '--cache-dir', cache, ...args], { input }),
    createNamespace: async (name, labels) =>
      succeeded(await call('POST', '/api/v1/namespaces', { metadata: { name, labels } })),
    async events(namespace, objectName) {
      const { items } = (await call('GET', `/apis/events.k8s.io/v1/namespaces/${namespace}/events`)).body;
      return items.filter(({ regarding }) => regarding?.name === objectName);
    },
  };
}

/** `auditRules` are those of an audit Policy; `flags` go to kube-apiserver as they are. Benchmarks ask for `durable`. */
export async function startControlPlane(binaries, options = {}) {
  const { auditRules, flags = [], kinds = CUSTOM_KINDS, durable, folder = scratchFolder(), start = launch } = options;
  const address = {
    folder,
    port: await freePort(),
    token: randomUUID(),
    etcdUrl: `http://127.0.0.1:${await freePort()}`,
  };
  const saved = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyFile = saved('signing.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const auditPolicy = JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: auditRules });
  const quick = durable ? {} : { env: { GOGC: '400' } };
  const etcdArgs = [
    `--data-dir=${join(folder, 'etcd')}`,
    `--listen-client-urls=${address.etcdUrl}`,
    `--advertise-client-urls=${address.etcdUrl}`,
    `--listen-peer-urls=http://127.0.0.1:${await freePort()}`,
    ...(durable ? [] : ['--unsafe-no-fsync']),
  ];
  await until(async () => (await fetch(`${address.etcdUrl}/health`)).ok, start(binaries.etcd, etcdArgs, quick));
  const args = [
    `--etcd-servers=${address.etcdUrl}`,
    `--cert-dir=${folder}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${address.port}`,
    '--endpoint-reconciler-type=none',
    '--authorization-mode=RBAC',
    `--token-auth-file=${saved('tokens.csv', `${address.token},admin,admin,system:masters\n`)}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    '--service-cluster-ip-range=10.96.0.0/16',
    ...(auditRules
      ? [`--audit-log-path=${join(folder, 'audit.log')}`, `--audit-policy-file=${saved('audit.json', auditPolicy)}`]
      : []),
    ...flags,
  ];
  let server, cluster;
  async function startApiServer() {
    server = start(binaries['kube-apiserver'], args, quick);
    await until(async () => {
      // Anew each time, since the API server may still be writing its certificate.
      cluster = connectTo(binaries, address);
      return (await cluster.call('GET', '/readyz')).code === 200;
    }, server);
  }
  await startApiServer();
  for (const { definition } of kinds)
    succeeded(await cluster.call('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition));
  for (const { apiVersion, plural } of kinds)
    await until(async () => (await cluster.call('GET', `/apis/${apiVersion}/${plural}`)).code === 200, server);
  return { ...cluster, startApiServer, stopApiServer: () => server.child.kill('SIGKILL') && server.ended };
}
