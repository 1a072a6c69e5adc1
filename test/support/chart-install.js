// Installs rendered manifests on a bare API server, and plays the parts of the kubelet and of kube-proxy.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import { NAMESPACE } from '../../scripts/install-manifest.js';
import { startBalancer } from './balancer.js';
import { succeeded } from './control-plane.js';
import { startServe } from './guard-process.js';
import { scratchFolder, until } from './processes.js';

export const objectsOf = (manifest) =>
  parseAllDocuments(manifest, { version: '1.1' })
    .map((document) => document.toJS())
    .filter(Boolean);

/** With no Pods to select, the Service becomes a name for this machine, and the balancer's port stands for 443. */
function onLoopback(object, port) {
  if (object.kind === 'Service') object.spec = { type: 'ExternalName', externalName: 'localhost' };
  for (const { clientConfig } of object.webhooks ?? []) clientConfig.service.port = port;
  return object;
}

export async function install(cluster, manifest) {
  const balancer = await startBalancer();
  const objects = objectsOf(manifest).map((object) => onLoopback(object, balancer.port));
  const apply = async () => {
    const { code, stderr } = await cluster.kubectl(
      ['apply', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
    );
    if (code !== 0 || stderr) throw new Error(stderr);
  };
  await apply();

  const { spec: pod } = objects.find(({ kind }) => kind === 'Deployment').spec.template;
  const [container] = pod.containers;
  const root = `/api/v1/namespaces/${NAMESPACE}`;
  const { token } = succeeded(await cluster.call('POST', `${root}/serviceaccounts/${pod.serviceAccountName}/token`, {}))
    .body.status;

  async function argsWithVolumes() {
    let { args } = container;
    for (const { name, mountPath } of container.volumeMounts) {
      const folder = scratchFolder();
      const { configMap } = pod.volumes.find((volume) => volume.name === name);
      const { data } = succeeded(await cluster.call('GET', `${root}/configmaps/${configMap.name}`)).body;
      for (const [file, text] of Object.entries(data)) writeFileSync(join(folder, file), text);
      args = args.map((arg) => arg.replace(mountPath, folder));
    }
    return args;
  }

  return {
    objects,
    balancer,
    token,
    apply,
    /** Runs the container's own arguments under its service account, and routes to it while it is ready. */
    async startReplica({ args = [], server } = {}) {
      const replica = await startServe([
        ...(await argsWithVolumes()),
        '--kubeconfig',
        cluster.kubeconfigFor(token, server),
        ...args,
      ]);
      const isReady = async () => (await replica.probe(container.readinessProbe.httpGet.path)).ok;
      await until(isReady, replica);
      balancer.ports.push(replica.port);
      return Object.assign(replica, {
        async terminate() {
          const ended = replica.stop();
          await until(async () => !(await isReady()), replica);
          await sleep(500); // endpoints take a while to follow
          balancer.ports = balancer.ports.filter((port) => port !== replica.port);
          return ended;
        },
      });
    },
    secret: async () => (await cluster.call('GET', `${root}/secrets/patchguard-tls`)).body.data ?? {},
    async configurations() {
      const read = (kind) =>
        cluster.call('GET', `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/zz-patchguard`);
      return [(await read('mutating')).body, (await read('validating')).body];
    },
    async paths() {
      return (await this.configurations()).map(({ webhooks }) => webhooks[0].clientConfig.service.path);
    },
  };
}

/** Healthy writes from several clients, until `stop` or for three minutes at most. */
export async function steadyWrites(objects) {
  const stream = { written: 0, failures: [] };
  let deadline = Date.now() + 180_000;
  for (const object of objects) await object.person().create({ spec: { turn: 0 } });
  const clients = objects.map(async (object) => {
    for (let turn = 1; Date.now() < deadline; turn++) {
      const { code, raw } = await object.controller('steady').merge({ spec: { turn } });
      if (code === 200) stream.written++;
      else stream.failures.push(raw);
      await sleep(25);
    }
  });
  return Object.assign(stream, {
    more(count) {
      const target = stream.written + count;
      return until(() => stream.written >= target || stream.failures.length > 0);
    },
    async stop() {
      deadline = 0;
      await Promise.all(clients);
      return stream.failures;
    },
  });
}
