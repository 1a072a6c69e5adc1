import { setTimeout as sleep } from 'node:timers/promises';
import { objectIn } from '../test/support/actors.js';
import { startControlPlane, succeeded } from '../test/support/control-plane.js';
import { registerHooks } from '../test/support/guarded-namespace.js';
import { Machine } from '../test/support/kinds.js';
import { findKubernetes, HOW_TO_GET_KUBERNETES } from '../test/support/tools.js';
import { startFloor, startPatchguard } from './contenders.js';
import { CONNECTIONS, ROUNDS, WARM_UP } from './cpu.js';
import { allAnswered, inTurn, loadClient, median, peakMiB } from './measure.js';
import { machine, workload } from './workload.js';

const [PATCHES_TO_WARM_UP, PATCHES] = [600, 600];

async function guardInCluster() {
  const binaries = findKubernetes();
  if (!binaries) throw new Error(`This benchmark needs a control plane: ${HOW_TO_GET_KUBERNETES}.`);
  const cluster = await startControlPlane(binaries);
  return { cluster, guard: await startPatchguard({ args: ['--kubeconfig', cluster.kubeconfig] }) };
}

/** Wall time of a status patch with both hooks, taken patch by patch in turn. */
export async function patch() {
  const { cluster, guard } = await guardInCluster();
  const { metadata, spec, status } = machine(0);
  const lanes = [];
  for (const [name, server] of [['patchguard', guard], ['floor', await startFloor(guard)], ['no-hooks']]) {
    await cluster.createNamespace(name);
    if (server) await registerHooks(cluster, name, server);
    const object = objectIn(cluster, name, Machine);
    await object.person().create({ metadata: { labels: metadata.labels }, spec });
    lanes.push({ name, client: object.controller('provider'), times: [] });
  }
  await sleep(2000);
  for (let turn = 0; turn < PATCHES_TO_WARM_UP + PATCHES; turn++) {
    status.conditions[turn % status.conditions.length].message = `Waiting, try ${turn}`;
    for (const { client, times } of inTurn(lanes, turn)) {
      const start = performance.now();
      succeeded(await client.merge({ status }, '/status'));
      if (turn >= PATCHES_TO_WARM_UP) times.push(performance.now() - start);
    }
  }
  if ((await guard.metric('patchguard_review_duration_seconds_count')) < 2 * PATCHES)
    throw new Error('the hooks were not called');
  return lanes.map(({ name, times }) => ({
    hooks: name,
    'median ms': median(times).toFixed(2),
    'p99 ms': times.toSorted((a, b) => a - b)[Math.floor(0.99 * times.length)].toFixed(2),
    'patchguard / this': (median(lanes[0].times) / median(times)).toFixed(3),
  }));
}

/** The load of the CPU benchmark, with the cluster client loaded and sending Events. */
export async function client({ recording }) {
  const { cluster, guard } = await guardInCluster();
  const [send, callsOf] = [loadClient(guard, CONNECTIONS), workload(recording)];
  const namespaces = new Set(callsOf(0).map(({ body }) => JSON.parse(body).request.namespace || 'default'));
  for (const name of namespaces) await cluster.call('POST', '/api/v1/namespaces', { metadata: { name } });
  for (let round = 0; round < WARM_UP + ROUNDS; round++) allAnswered(await send(callsOf(round)));
  return [{ 'peak MiB': peakMiB(guard.child.pid), 'Events sent': await guard.metric('patchguard_events_sent_total') }];
}
