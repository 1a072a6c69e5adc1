import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { objectIn } from '../test/support/actors.js';
import { succeeded } from '../test/support/control-plane.js';
import { applyDefinition } from '../test/support/definitions.js';
import { registerHooks } from '../test/support/guarded-namespace.js';
import { Machine } from '../test/support/kinds.js';
import { guardWithSchemas, startCluster } from './cluster.js';
import { startFloor, startPatchguard } from './contenders.js';
import { CONNECTIONS, ROUNDS, WARM_UP } from './cpu.js';
import { manyDefinitions } from './many-crds.js';
import { allAnswered, inTurn, loadClient, median, peakMiB } from './measure.js';
import { machine, workload } from './workload.js';

const [PATCHES_TO_WARM_UP, PATCHES] = [600, 600];

/** Wall time of a status patch with both hooks, taken patch by patch in turn. */
export async function patch() {
  const cluster = await startCluster();
  const guard = await startPatchguard({ args: ['--kubeconfig', cluster.kubeconfig] });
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
export async function client({ recording, crds }) {
  const callsOf = workload(recording);
  const { guard } = await guardWithSchemas(callsOf(0), crds);
  const send = loadClient(guard, CONNECTIONS);
  for (let round = 0; round < WARM_UP + ROUNDS; round++) allAnswered(await send(callsOf(round)));
  return [{ 'peak MiB': peakMiB(guard.child.pid), 'Events sent': await guard.metric('patchguard_events_sent_total') }];
}

/** The same with 300 more CRDs. Before each pass one is upgraded, so that documents load beside the reviews. */
export async function schemas({ recording, crds }) {
  const [callsOf, definitions, upgrades] = [workload(recording), manyDefinitions(), manyDefinitions(1)];
  const { cluster, guard } = await guardWithSchemas(callsOf(0), crds, definitions);
  const [send, atReady] = [loadClient(guard, CONNECTIONS), peakMiB(guard.child.pid)];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    await applyDefinition(cluster, upgrades[round * Math.floor(upgrades.length / (WARM_UP + ROUNDS))]);
    allAnswered(await send(callsOf(round)));
  }
  if (await guard.metric('patchguard_reload_failures_total')) throw new Error(guard.stderr);
  return [
    {
      CRDs: definitions.length,
      groups: new Set(definitions.map(({ spec }) => spec.group)).size,
      'median kB of YAML': Math.round(median(definitions.map((definition) => stringify(definition).length)) / 1000),
      'peak MiB when ready': atReady,
      'peak MiB': peakMiB(guard.child.pid),
    },
  ];
}
