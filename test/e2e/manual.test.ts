// The manual's story, with the output that it shows. After a change of wording, run this with UPDATE_DOCS=1.
import { describe, expect, inject, test } from 'vitest';
import { installManifest, NAMESPACE } from '../../scripts/install-manifest.js';
import { objectIn } from '../support/actors.js';
import { install } from '../support/chart-install.js';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition, definitionOf } from '../support/definitions.js';
import { CUSTOM_KINDS } from '../support/kinds.js';
import { manualPage } from '../support/manual.js';
import { until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { recordsIn, storeIsServed } from '../support/store.js';

const { kubernetes, helm } = inject('tools');
const Database = { apiVersion: 'shop.example/v1', kind: 'Database', plural: 'databases' };
const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

describe.skipIf(!kubernetes || !helm)('the manual', () => {
  test('shows what the program prints', { timeout: 300_000 }, async () => {
    const cluster = await sharedCluster();
    const open = (name) => manualPage(name, { kubeconfig: cluster.kubeconfig, kubectl: kubernetes.kubectl });
    const [story, answering, undoing] = ['first-day.md', 'cases.md', 'restore.md'].map(open);
    for (const { definition } of CUSTOM_KINDS) await cluster.kubectl(['delete', 'crd', definition.metadata.name]);
    await applyDefinition(cluster, definitionOf('shop.example', 'Database', { v1: anything }));
    await cluster.createNamespace('shop');
    const databases = ['orders', 'stock', 'users'].map((name) => objectIn(cluster, 'shop', Database, name));
    for (const each of databases) {
      const spec = { engine: 'postgres', size: 20, backup: { bucket: `${each.name}-nightly`, keepDays: 30 } };
      await each.person('kubectl-client-side-apply').create({ spec });
      succeeded(await each.controller('db-operator').merge({ metadata: { labels: { 'shop.example/ready': 'true' } } }));
    }

    let replica;
    const values = [];
    async function helmStep(mode?) {
      values.push('--set', story.helmValues.shift());
      await replica?.stop('SIGKILL');
      const installed = await install(cluster, installManifest(helm, {}, undefined, values));
      await storeIsServed(cluster, installed.token);
      replica = await installed.startReplica();
      const status = `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/patchguard/status`;
      const ready = { status: { replicas: 2, readyReplicas: 2 } };
      succeeded(await cluster.call('PATCH', status, ready, { 'content-type': 'application/merge-patch+json' }));
      const probe = { metadata: { annotations: { 'patchguard.io/probe': 'a' } } };
      const answer = async () => (await databases[0].controller('prober', { dryRun: 'All' }).merge(probe)).warning;
      if (mode) await until(async () => new RegExp(` mutate .* validate .*${mode}`).test(await answer()), replica);
    }
    async function operatorPass() {
      for (const each of databases) {
        await each.controller('dns-operator').update(({ spec }) => {
          spec.host = `${each.name}.shop.internal`;
          delete spec.backup;
        });
      }
    }
    const stored = (count, fits) =>
      until(async () => (await recordsIn(cluster)).filter(({ spec }) => fits(spec)).length === count, replica);

    await helmStep();
    await story.playNext(); // doctor
    await helmStep('dry-run');
    await operatorPass();
    await stored(3, ({ rule }) => rule === 'spec-clobber');
    await story.playNext(); // cases
    await story.playNext(); // explain
    await answering.playNext();
    await story.playNext(); // protect
    await helmStep('enforce');
    await story.playNext(); // doctor
    await story.playNext(); // the plan
    await story.playNext(); // restore
    await operatorPass();
    await stored(3, ({ action }) => action === 'denied');
    await story.playNext(); // cases

    for (const each of databases.slice(1)) succeeded(await each.controller('clean-up').delete());
    await stored(2, ({ rule }) => rule === 'deletion');
    await undoing.playNext();
    expect([story, answering, undoing].map(({ blocksLeft }) => blocksLeft)).toEqual([0, 0, 0]);
    for (const each of databases) expect((await each.read()).spec.backup.keepDays).toBe(30);
  });
});
