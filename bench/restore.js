import { objectIn } from '../test/support/actors.js';
import { startControlPlane, succeeded } from '../test/support/control-plane.js';
import { guardedNamespace } from '../test/support/guarded-namespace.js';
import { Widget } from '../test/support/kinds.js';
import { patchguard, scratchFile, until } from '../test/support/processes.js';
import { findKubernetes } from '../test/support/tools.js';

const FLEET = 1000;
const AT_ONCE = 8;

async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Wall time of `restore` over a fleet, beside the wipe itself: one patch an object, as many at once. */
export async function restore() {
  const cluster = await startControlPlane(findKubernetes(), { durable: true });
  const { guard } = await guardedNamespace(cluster, 'fleet', { policy: 'unmask: [{ paths: [spec] }]' });
  const fleet = Array.from({ length: FLEET }, () => objectIn(cluster, 'fleet', Widget));
  const each = (write) => {
    const queue = fleet.values();
    const worker = async () => {
      for (const object of queue) succeeded(await write(object));
    };
    return Promise.all(Array.from({ length: AT_ONCE }, worker));
  };
  await each((object) => object.person().create({ spec: { size: 1, zone: 'a', backup: { every: 'day' } } }));
  const wipe = await seconds(() =>
    each((object) => object.controller('careless').merge({ spec: { size: 2, backup: null } })),
  );
  await until(() => guard.findings().length >= FLEET, guard);
  const log = scratchFile('findings.jsonl', guard.stdout);

  const rows = [{ run: 'the wipe', seconds: wipe }];
  for (const [run, flags, expected] of [
    ['the plan', [], `${FLEET} to restore`],
    ['--apply', ['--apply'], `${FLEET} restored`],
    ['--apply again', ['--apply'], `${FLEET} already there`],
  ]) {
    const work = async () => {
      const { stdout, stderr } = await patchguard(['restore', log, '--kubeconfig', cluster.kubeconfig, ...flags]);
      if (!stdout.includes(expected)) throw new Error(stdout.slice(-500) + stderr);
    };
    rows.push({ run, seconds: await seconds(work) });
  }
  return rows.map(({ run, seconds }) => ({
    run,
    seconds: seconds.toFixed(1),
    'this / the wipe': (seconds / wipe).toFixed(2),
  }));
}
