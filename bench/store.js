import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { install } from '../test/support/chart-install.js';
import { startControlPlane } from '../test/support/control-plane.js';
import { clobber } from '../test/support/objects.js';
import { patchguard, ROOT, until } from '../test/support/processes.js';
import { hooksOf, storeIsServed } from '../test/support/store.js';
import { findKubernetes, HOW_TO_GET_KUBERNETES } from '../test/support/tools.js';
import { peakMiB } from './measure.js';

/** Replicas fill nine tenths of the default bound. */
const FULL = 4500;
const STORM_SECONDS = 15;
const PREFIX = '/registry/patchguard.io/findings/';

/** The records' keys and values as etcd holds them, and its revision, which each write raises by one. */
async function inEtcd({ etcdUrl }, options = {}) {
  const range = { key: btoa(PREFIX), range_end: btoa(`${PREFIX}~`), ...options };
  const answer = await fetch(`${etcdUrl}/v3/kv/range`, { method: 'POST', body: JSON.stringify(range) });
  const { header, count, kvs = [] } = await answer.json();
  const bytes = kvs.reduce((sum, { key, value }) => sum + atob(key).length + atob(value).length, 0);
  return { revision: Number(header.revision), records: Number(count), bytes, at: performance.now() };
}

/** Fills the default store, and then storms it from two replicas with losses that are all new. */
export async function store() {
  const binaries = findKubernetes();
  if (!binaries) throw new Error(`This benchmark needs a control plane: ${HOW_TO_GET_KUBERNETES}.`);
  const cluster = await startControlPlane(binaries);
  const installed = await install(cluster, readFileSync(join(ROOT, 'deploy/install.yaml'), 'utf8'));
  await storeIsServed(cluster, installed.token);
  // Events would count as writes to etcd; those of a namespace that does not exist are refused.
  let made = 0;
  const loss = () => clobber({ name: `member-${++made}`, uid: `member-${made}`, namespace: 'absent' });
  const pair = (args) =>
    Promise.all(
      [0, 1].map(async () => {
        const replica = await installed.startReplica({ args });
        return Object.assign(replica, { hook: await hooksOf(installed, replica) });
      }),
    );

  const fillers = await pair(['--store-writes-per-second=1000']);
  while (made < FULL) await Promise.all(fillers.map(({ hook }) => hook('validate', loss())));
  await until(async () => (await inEtcd(cluster, { count_only: true })).records >= FULL, undefined, 600);
  await Promise.all(fillers.map((replica) => replica.stop('SIGKILL')));

  const replicas = await pair([]);
  await until(
    async () =>
      (await replicas[0].metric('patchguard_store_records')) && replicas[1].metric('patchguard_store_records'),
  );
  const [before, madeBefore] = [await inEtcd(cluster, { count_only: true }), made];
  while (performance.now() < before.at + STORM_SECONDS * 1000)
    await Promise.all([sleep(10), ...replicas.map(({ hook }) => hook('validate', loss()))]);
  const after = await inEtcd(cluster, { count_only: true });
  const perSecond = (count) => (count / ((after.at - before.at) / 1000)).toFixed(1);
  const { records, bytes } = await inEtcd(cluster);
  const counted = await replicas[0].metric('patchguard_store_bytes');
  const peak = Math.max(...replicas.map(({ child }) => peakMiB(child.pid)));
  await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
  const start = performance.now();
  await patchguard(['findings', '--kubeconfig', cluster.kubeconfig]);
  return [
    {
      records,
      'etcd MiB': (bytes / 2 ** 20).toFixed(1),
      'bytes a record': Math.round(bytes / records),
      'as the bound counts': Math.round(counted / records),
      'findings/s': perSecond(made - madeBefore),
      'etcd writes/s': perSecond(after.revision - before.revision),
      'peak MiB': peak,
      'findings, s': ((performance.now() - start) / 1000).toFixed(1),
    },
  ];
}
