import { setTimeout as sleep } from 'node:timers/promises';
import { objectIn } from '../test/support/actors.js';
import { chartCluster } from '../test/support/chart-cluster.js';
import { startControlPlane, succeeded } from '../test/support/control-plane.js';
import { registerHooks } from '../test/support/guarded-namespace.js';
import { Widget } from '../test/support/kinds.js';
import { clobber, deletionOf, stored } from '../test/support/objects.js';
import { CLI, launch, patchguard, until } from '../test/support/processes.js';
import { hooksOf, recordsIn } from '../test/support/store.js';
import { findHelm, findKubernetes } from '../test/support/tools.js';
import { startCluster } from './cluster.js';
import { startFloor, startPatchguard } from './contenders.js';
import { inTurn, median, peakMiB } from './measure.js';
import { machine } from './workload.js';

const TURNS = 400;
const OWNERS = 100;
const OWNED_BY_EACH = 9;
const ROUTINE = 10_000;
const OTHER_FINDINGS = 500;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Wall time of a CREATE and a DELETE, taken in turn. The first half warms up. */
export async function lifecycle() {
  const cluster = await startCluster();
  const guard = await startPatchguard({ args: ['--kubeconfig', cluster.kubeconfig] });
  const lanes = [];
  for (const [name, server] of [['patchguard', guard], ['floor', await startFloor(guard)], ['no-hooks']]) {
    await cluster.createNamespace(name);
    if (server) await registerHooks(cluster, name, server, { hooks: ['validate'] });
    lanes.push({ name, create: [], delete: [] });
  }
  await sleep(2000);
  const { spec } = machine(0);
  for (let turn = 0; turn < 2 * TURNS; turn++) {
    for (const lane of inTurn(lanes, turn)) {
      const client = objectIn(cluster, lane.name, Widget).controller('provider');
      lane.create.push(await timed(() => client.create({ spec })));
      lane.delete.push(await timed(async () => succeeded(await client.delete())));
    }
  }
  if ((await guard.metric('patchguard_findings_total', 'rule="deletion"')) < 2 * TURNS)
    throw new Error('the deletions were not recorded');
  const middle = (lane, verb) => median(lane[verb].slice(TURNS));
  const cell = (lane, verb) =>
    `${middle(lane, verb).toFixed(2)} (${(middle(lanes[0], verb) / middle(lane, verb)).toFixed(2)})`;
  return lanes.map((lane) => ({
    hook: lane.name,
    'CREATE ms (patchguard / this)': cell(lane, 'create'),
    'DELETE ms (patchguard / this)': cell(lane, 'delete'),
  }));
}

/** A thousand deleted objects come back from the store, in a run that is killed halfway and a second that finishes. */
export async function undelete() {
  const cluster = await startControlPlane(findKubernetes(), { durable: true });
  const { startReplicas } = await chartCluster(cluster, findHelm(), { store: { writesPerSecond: 200 } });
  await startReplicas(1);
  await cluster.createNamespace('fleet');
  const families = Array.from({ length: OWNERS }, () =>
    Array.from({ length: 1 + OWNED_BY_EACH }, () => objectIn(cluster, 'fleet', Widget)),
  );
  const eachFamily = (work) =>
    Promise.all(
      Array.from({ length: 8 }, async (_, lane) => {
        for (const family of families.filter((_, at) => at % 8 === lane)) await work(family);
      }),
    );
  const making = await timed(() =>
    eachFamily(async ([owner, ...owned]) => {
      const { apiVersion, kind, metadata } = (await owner.person().create({ spec: { size: 1 } })).body;
      const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
      for (const each of owned)
        await each.controller('operator').create({ metadata: { ownerReferences }, spec: { zone: 'a' } });
    }),
  );
  await eachFamily(async (family) => {
    for (const each of family) succeeded(await each.controller('careless').delete());
  });
  const total = families.flat().length;
  await until(async () => (await sleep(1000)) || (await recordsIn(cluster)).length >= total);

  const args = ['restore', '--rule=deletion', '--apply', '--kubeconfig', cluster.kubeconfig];
  const killed = await timed(async () => {
    const running = launch(process.execPath, [CLI, ...args]);
    await until(async () => (await families[OWNERS / 2].at(-1).get()).code === 200, running);
    running.child.kill('SIGKILL');
  });
  let result;
  const second = await timed(async () => {
    result = await patchguard(args);
  });
  if (result.code !== 0) throw new Error(result.stdout + result.stderr);
  await eachFamily(async ([owner, ...owned]) => {
    const { uid } = (await owner.read()).metadata;
    for (const each of owned) {
      const { ownerReferences, managedFields } = (await each.read()).metadata;
      if (ownerReferences[0].uid !== uid || managedFields.map(({ manager }) => manager).join() !== 'operator')
        throw new Error(`${each.name} did not come back as it was`);
    }
  });
  return [
    { run: 'creating them', seconds: (making / 1000).toFixed(1) },
    { run: 'restore, killed', seconds: (killed / 1000).toFixed(1) },
    { run: 'restore again', seconds: (second / 1000).toFixed(1), result: result.stdout.trim().split('\n').at(-1) },
  ];
}

/** Routine deletions, at twice the store's default bound, beside findings that must all stay. */
export async function churn() {
  const cluster = await startControlPlane(findKubernetes());
  const { installed } = await chartCluster(cluster, findHelm(), { store: { writesPerSecond: 1000 } });
  const replica = await installed.startReplica();
  const hook = await hooksOf(installed, replica);
  const named = (name) => ({ name, uid: name, namespace: 'absent' });
  for (let at = 0; at < OTHER_FINDINGS; at++)
    await hook(
      'validate',
      at % 2 ? clobber(named(`lost-${at}`)) : deletionOf(stored({ metadata: named(`unowned-${at}`) })),
    );
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Pool', name: 'pool', uid: 'pool' }];
  for (let at = 0; at < ROUTINE; at++)
    await hook(
      'validate',
      deletionOf(stored({ metadata: { ...named(`owned-${at}`), ownerReferences }, spec: machine(0).spec })),
    );
  const count = (name) => replica.metric(`patchguard_store_${name}_total`);
  await until(async () => (await count('writes')) + (await count('dropped')) >= ROUTINE + OTHER_FINDINGS, replica, 600);
  const records = await recordsIn(cluster);
  return [
    {
      records: records.length,
      'other findings kept': `${records.filter(({ spec }) => !spec.object.includes('/owned-')).length} of ${OTHER_FINDINGS}`,
      evicted: await count('removed'),
      dropped: await count('dropped'),
      'peak MiB': peakMiB(replica.child.pid),
    },
  ];
}
