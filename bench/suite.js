import { dirname, join } from 'node:path';
import { CLI, ROOT, run } from '../test/support/processes.js';
import { findKubernetes } from '../test/support/tools.js';
import { PRINT_PEAK } from './offline.js';

/** Wall time and peak memory of `patchguard test` around a suite that only writes, at two sizes. */
export async function suite() {
  const kubernetes = findKubernetes();
  const rows = [];
  for (const writes of [2000, 20_000]) {
    const env = {
      TEST_ASSET_ETCD: kubernetes.etcd,
      KUBEBUILDER_ASSETS: dirname(kubernetes['kube-apiserver']),
      WRITES: writes,
    };
    const command = [process.execPath, join(ROOT, 'test/support/operator-suite.js'), 'Busy'];
    const start = performance.now();
    const { code, stderr } = await run(process.execPath, ['--import', PRINT_PEAK, CLI, 'test', '--', ...command], {
      env,
    });
    if (code !== 0) throw new Error(stderr);
    const seconds = (performance.now() - start) / 1000;
    rows.push({
      updates: Number(/(\d+) updates/.exec(stderr)[1]),
      seconds: Math.round(seconds),
      'this / the first': (seconds / (rows[0]?.seconds ?? seconds)).toFixed(1),
      'peak MiB': Math.round(Number(/peak (\d+)/.exec(stderr)[1]) / 1024),
    });
  }
  return rows;
}
