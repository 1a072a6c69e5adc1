import { startControlPlane } from '../test/support/control-plane.js';
import { applyDefinition, awaitPublished, openApiIndex } from '../test/support/definitions.js';
import { findKubernetes, HOW_TO_GET_KUBERNETES } from '../test/support/tools.js';
import { startPatchguard } from './contenders.js';
import { workloadDefinitions } from './workload-crds.js';

export function startCluster(options) {
  const binaries = findKubernetes();
  if (!binaries) throw new Error(`This benchmark needs a control plane: ${HOW_TO_GET_KUBERNETES}.`);
  return startControlPlane(binaries, { durable: true, ...options });
}

/** A guard that has all of a cluster's schemas, those of the calls' kinds among them, and sends its Events there. */
export async function guardWithSchemas(calls, crdPaths = [], moreDefinitions = []) {
  const cluster = await startCluster({ kinds: [] });
  const requests = calls.map(({ body }) => JSON.parse(body).request);
  for (const name of new Set(requests.map(({ namespace }) => namespace || 'default'))) {
    await cluster.call('POST', '/api/v1/namespaces', { metadata: { name } });
  }
  const { definitions, inferred } = workloadDefinitions(requests, crdPaths, await openApiIndex(cluster));
  for (const definition of [...moreDefinitions, ...definitions]) await applyDefinition(cluster, definition);
  const lastOfGroups = new Map(moreDefinitions.map((definition) => [definition.spec.group, definition])).values();
  for (const definition of [...lastOfGroups, ...definitions]) await awaitPublished(cluster, definition);

  const guard = await startPatchguard({ args: ['--kubeconfig', cluster.kubeconfig] });
  if (await guard.metric('patchguard_schemas_missing')) throw new Error(`schemas are missing:\n${guard.stderr}`);
  const kinds = await guard.metric('patchguard_schema_kinds');
  console.log(`Schemas of ${kinds} kinds are loaded, ${inferred} of them inferred from the workload.`);
  return { cluster, guard };
}
