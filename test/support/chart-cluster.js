// The chart on a control plane, with a fleet of Widgets and the command line of someone who answers cases.
import { installManifest } from '../../scripts/install-manifest.js';
import { objectIn } from './actors.js';
import { install } from './chart-install.js';
import { Widget } from './kinds.js';
import { until } from './processes.js';
import { storeIsServed } from './store.js';
import { patchguard } from './warm-cli.js';

export const SPEC = {
  size: 1,
  zone: 'a',
  tier: 'b',
  backup: { bucket: 'nightly', token: 'hunter2' },
  request: { action: 'resize' },
};

export async function chartCluster(cluster, helm, values) {
  const webhook = { failurePolicy: 'Fail', timeoutSeconds: 10, extraGroups: ['example.com'], ...values.webhook };
  const installed = await install(cluster, installManifest(helm, { shutdownDelaySeconds: 0, ...values, webhook }));
  await storeIsServed(cluster, installed.token);
  const cli = (...args) => patchguard([...args, '--kubeconfig', cluster.kubeconfig]);
  async function widget(namespace = 'default', kind = Widget) {
    const object = objectIn(cluster, namespace, kind);
    await object.person().create({ spec: SPEC });
    return Object.assign(object, {
      drop: (writer, key) => object.controller(writer).merge({ spec: { size: 2, [key]: null } }),
    });
  }
  return {
    installed,
    cli,
    widget,
    cases: async (...args) => JSON.parse((await cli('cases', '--output=json', ...args)).stdout).cases,
    /** Resolves once the API server calls the hooks. */
    async startReplicas(count, options) {
      const replicas = await Promise.all(Array.from({ length: count }, () => installed.startReplica(options)));
      const probe = (await widget()).controller('prober', { dryRun: 'All' });
      const asked = async () =>
        (await probe.merge({ metadata: { annotations: { 'patchguard.io/probe': 'a' } } })).warning;
      await until(async () => / mutate .* validate /.test(await asked()));
      return replicas;
    },
  };
}
