// A real etcd and kube-apiserver on loopback.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { httpsClient } from './https.js';
import { CUSTOM_KINDS } from './kinds.js';
import { freePort, launch, run, scratchFile, scratchFolder, until } from './processes.js';

async function startEtcd(binary, folder) {
  const url = `http://127.0.0.1:${await freePort()}`;
  const etcd = launch(binary, [
    `--data-dir=${join(folder, 'etcd')}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=http://127.0.0.1:${await freePort()}`,
  ]);
  await until(async () => (await fetch(`${url}/health`)).ok, etcd);
  return url;
}

export function succeeded(response) {
  if (response.code >= 300) throw new Error(`the API server answered ${response.code}: ${response.raw}`);
  return response;
}

/** `auditRules` are those of an audit Policy; `flags` go to kube-apiserver as they are. */
export async function startControlPlane(binaries, { auditRules, flags = [], kinds = CUSTOM_KINDS } = {}) {
  const folder = scratchFolder();
  const [port, token] = [await freePort(), randomUUID()];
  const signingKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
    type: 'sec1',
    format: 'pem',
  });
  const keyFile = scratchFile('signing.key', signingKey);
  const [caFile, auditLog] = [join(folder, 'apiserver.crt'), join(folder, 'audit.log')];
  const auditPolicy = JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: auditRules });
  const etcdUrl = await startEtcd(binaries.etcd, folder);
  const server = launch(binaries['kube-apiserver'], [
    `--etcd-servers=${etcdUrl}`,
    `--cert-dir=${folder}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    '--authorization-mode=RBAC',
    `--token-auth-file=${scratchFile('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    '--service-cluster-ip-range=10.96.0.0/16',
    ...(auditRules
      ? [`--audit-log-path=${auditLog}`, `--audit-policy-file=${scratchFile('audit.json', auditPolicy)}`]
      : []),
    ...flags,
  ]);

  const send = await until(async () => {
    const client = httpsClient(port, { ca: readFileSync(caFile) });
    return (await client('GET', '/readyz', undefined, { authorization: `Bearer ${token}` })).code === 200 && client;
  }, server);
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
  const kubeconfig = kubeconfigFor(token);

  for (const { definition } of kinds) {
    succeeded(await call('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition));
  }
  for (const { apiVersion, plural } of kinds) {
    await until(async () => (await call('GET', `/apis/${apiVersion}/${plural}`)).code === 200, server);
  }

  return {
    port,
    ca: readFileSync(caFile),
    call,
    kubeconfig,
    kubeconfigFor,
    auditLog,
    etcdUrl,
    kubectl: (args, input) =>
      run(binaries.kubectl, ['--kubeconfig', kubeconfig, '--cache-dir', folder, ...args], { input }),
    createNamespace: async (name, labels) =>
      succeeded(await call('POST', '/api/v1/namespaces', { metadata: { name, labels } })),
    async events(namespace, objectName) {
      const { items } = (await call('GET', `/apis/events.k8s.io/v1/namespaces/${namespace}/events`)).body;
      return items.filter(({ regarding }) => regarding?.name === objectName);
    },
  };
}
