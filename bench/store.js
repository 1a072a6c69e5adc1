import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installManifest, NAMESPACE } from '../scripts/install-manifest.js';
import { install } from '../test/support/chart-install.js';
import { startControlPlane } from '../test/support/control-plane.js';
import { clobber } from '../test/support/objects.js';
import { launch, patchguard, until } from '../test/support/processes.js';
import { hooksOf, storeIsServed } from '../test/support/store.js';
import { findHelm, findKubernetes, HOW_TO_GET_KUBERNETES } from '../test/support/tools.js';
import { peakMiB } from './measure.js';

/** The default. Replicas use nine tenths of it. */
const BOUND = 5000;
const FULL = 0.9 * BOUND;
const STORM_SECONDS = 15;
const PREFIX = '/registry/patchguard.io/findings/';

async function etcdRange({ etcdUrl }, options) {
  const range = { key: btoa(PREFIX), range_end: btoa(`${PREFIX}~`), ...options };
  return (await fetch(`${etcdUrl}/v3/kv/range`, { method: 'POST', body: JSON.stringify(range) })).json();
}

/** Each write raises etcd's revision. */
async function countInEtcd(cluster) {
  const { header, count = 0 } = await etcdRange(cluster, { count_only: true });
  return { revision: Number(header.revision), records: Number(count), at: performance.now() };
}

/** In pages, since an answer holds only a few MiB. */
async function sizesInEtcd(cluster, from = PREFIX) {
  const { kvs = [], more } = await etcdRange(cluster, { key: btoa(from), limit: 500 });
  const sizes = kvs.map(({ key, value }) => {
    const { metadata } = JSON.parse(Buffer.from(value, 'base64'));
    const bytes = atob(key).length + atob(value).length;
    const counted = Number(metadata.annotations['patchguard.io/bytes']);
    return { bytes, counted };
  });
  return more ? [...sizes, ...(await sizesInEtcd(cluster, `${atob(kvs.at(-1).key)}\0`))] : sizes;
}

/** The quota's status is written to etcd too, but only once its controller has counted it. */
async function enforceQuota(cluster, binaries) {
  const program = join(dirname(binaries['kube-apiserver']), 'kube-controller-manager');
  const flags = ['--controllers=resourcequota', '--leader-elect=false', '--secure-port=0'];
  const manager = launch(program, [`--kubeconfig=${cluster.kubeconfig}`, ...flags]);
  const quota = `/api/v1/namespaces/${NAMESPACE}/resourcequotas/patchguard`;
  await until(async () => (await cluster.call('GET', quota)).body.status.used, manager);
}

/** Fills the store, and then storms it from two replicas with losses that are all new. */
export async function store() {
  const binaries = findKubernetes();
  if (!binaries) throw new Error(`This benchmark needs a control plane: ${HOW_TO_GET_KUBERNETES}.`);
  const cluster = await startControlPlane(binaries, { durable: true });
  const installed = await install(cluster, installManifest(findHelm(), { store: { maxRecords: BOUND } }));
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
  await until(async () => (await countInEtcd(cluster)).records >= FULL, undefined, 600);
  await Promise.all(fillers.map((replica) => replica.stop('SIGKILL')));

  const [replicas] = await Promise.all([pair([]), enforceQuota(cluster, binaries)]);
  await until(
    async () =>
      (await replicas[0].metric('patchguard_store_records')) && replicas[1].metric('patchguard_store_records'),
  );
  async function ownWrites() {
    const counts = replicas.flatMap(({ metric }) =>
      ['writes', 'removed'].map((name) => metric(`patchguard_store_${name}_total`)),
    );
    return (await Promise.all(counts)).reduce((sum, count) => sum + count);
  }
  const [before, madeBefore] = [await countInEtcd(cluster), made];
  while (performance.now() < before.at + STORM_SECONDS * 1000)
    await Promise.all([sleep(10), ...replicas.map(({ hook }) => hook('validate', loss()))]);
  const [after, written] = await Promise.all([countInEtcd(cluster), ownWrites()]);
  const perSecond = (count) => (count / ((after.at - before.at) / 1000)).toFixed(1);
  const stored = await sizesInEtcd(cluster);
  const records = stored.length;
  const total = (key) => stored.reduce((sum, each) => sum + each[key], 0);
  const peak = Math.max(...replicas.map(({ child }) => peakMiB(child.pid)));
  await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
  const start = performance.now();
  await patchguard(['findings', '--kubeconfig', cluster.kubeconfig]);
  return [
    {
      bound: BOUND,
      records,
      'etcd MiB': (total('bytes') / 2 ** 20).toFixed(1),
      'bytes a record': Math.round(total('bytes') / records),
      'as the bound counts': Math.round(total('counted') / records),
      'least to spare': Math.min(...stored.map(({ bytes, counted }) => counted - bytes)),
      'findings/s': perSecond(made - madeBefore),
      'store writes/s': perSecond(written),
      'etcd writes/s': perSecond(after.revision - before.revision),
      'peak MiB': peak,
      'findings, s': ((performance.now() - start) / 1000).toFixed(1),
    },
  ];
}
