import { installManifest, NAMESPACE } from '../scripts/install-manifest.js';
import { install } from '../test/support/chart-install.js';
import { until } from '../test/support/processes.js';
import { findHelm } from '../test/support/tools.js';
import { startCluster } from './cluster.js';
import { startPatchguard } from './contenders.js';
import { compared } from './cpu.js';
import { workload } from './workload.js';

const COUNT = 1000;

/** A tenth name a writer and kind of the workload itself. None changes a verdict, so both guards do the same work. */
function decisionAt(at, requests) {
  const { userInfo, kind } = requests[at % requests.length];
  const selector =
    at % 10 === 0
      ? { users: [userInfo.username], groups: [kind.group], kinds: [kind.kind] }
      : { users: [`user-${at % 300}`], groups: [kind.group], kinds: [`Kind${at % 40}`] };
  const entry = { ...selector, paths: [`spec.field${at}`, `spec.items[*].field${at}`] };
  const spec = [
    { allow: [entry] },
    { protect: [entry] },
    { overrides: [{ ...selector, namespaces: [`tenant-${at}`], mode: 'repair' }] },
  ][at % 3];
  return { apiVersion: 'patchguard.io/v1', kind: 'Policy', metadata: { name: `decision-${at}` }, spec };
}

/** CPU time a review with a thousand decisions, beside a guard that follows a namespace with none. */
export async function decisions({ recording }) {
  const [cluster, callsOf] = [await startCluster({ kinds: [] }), workload(recording)];
  await install(cluster, installManifest(findHelm()));
  const requests = callsOf(0).map(({ body }) => JSON.parse(body).request);
  for (const name of new Set(requests.map(({ namespace }) => namespace || 'default')))
    await cluster.call('POST', '/api/v1/namespaces', { metadata: { name } });
  for (let at = 0; at < COUNT; at++)
    await until(
      async () =>
        (
          await cluster.call(
            'POST',
            `/apis/patchguard.io/v1/namespaces/${NAMESPACE}/policies`,
            decisionAt(at, requests),
          )
        ).code === 201,
    );
  const following = async (namespace, name) =>
    Object.assign(await startPatchguard({ args: ['--kubeconfig', cluster.kubeconfig, '--policies', namespace] }), {
      name,
    });
  const guards = [await following(NAMESPACE, `${COUNT} decisions`), await following('default', 'none')];
  if ((await guards[0].metric('patchguard_decisions', 'active')) !== COUNT) throw new Error(guards[0].stderr);
  return compared(guards, callsOf);
}
