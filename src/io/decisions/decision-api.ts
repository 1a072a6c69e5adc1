import type { KubeConfig } from '@kubernetes/client-node';
import { field, type JsonObject, textField } from '../../engine/fields/json.js';
import { POLICY_OBJECT, type PolicyDecision, readDecision, statesOf } from '../../engine/policy/decisions.js';
import { InputError } from '../../engine/text/input-error.js';
import { explainApiError, statusOf } from '../kube/api-error.js';
import { ClusterView } from '../kube/cluster-view.js';
import { apply, type Page, pages, type WatchEvent, watch } from '../kube/request.js';

export interface DecisionApi {
  list(): AsyncIterable<Page>;
  watch(resourceVersion: string): AsyncIterable<WatchEvent>;
}

const PAGE_SIZE = 200;
/** It sorts after any time of creation. */
const LATEST = '9999';

const collectionIn = (namespace: string): string =>
  `/apis/${POLICY_OBJECT.apiVersion}/namespaces/${encodeURIComponent(namespace)}/policies`;

export function decisionApi(config: KubeConfig, namespace: string): DecisionApi {
  return {
    list: () => pages(config, collectionIn(namespace), PAGE_SIZE),
    watch: (resourceVersion) => watch(config, collectionIn(namespace), resourceVersion),
  };
}

export async function listDecisions(view: ClusterView, namespace: string): Promise<PolicyDecision[]> {
  return (await view.list(collectionIn(namespace))).map((object) => readDecision(object));
}

/** The text of the policy file that an install in this namespace mounts. Undefined unless there is just one. */
export async function installedPolicy(view: ClusterView, namespace: string): Promise<string | undefined> {
  const query = new URLSearchParams({ labelSelector: 'app.kubernetes.io/name=patchguard' });
  const maps = await view.list(`/api/v1/namespaces/${encodeURIComponent(namespace)}/configmaps?${query}`);
  const texts = maps.map((map) => textField(field(map, 'data'), 'policy.yaml')).filter(Boolean);
  return texts.length === 1 ? texts[0] : undefined;
}

/** It refuses what the replicas would pass over, where this user may list the others to tell. */
export async function applyDecisions(
  config: KubeConfig,
  namespace: string,
  manifests: readonly JsonObject[],
): Promise<void> {
  const others = await listDecisions(new ClusterView(config), namespace).catch(() => []);
  const byName = new Map(others.map((decision) => [decision.name, decision]));
  const added = manifests.map((manifest) => readDecision(manifest));
  for (const decision of added)
    byName.set(decision.name, { ...decision, created: byName.get(decision.name)?.created ?? LATEST });
  const { broken } = statesOf([...byName.values()], Date.now());
  const problem = broken.find(({ name }) => added.some((each) => each.name === name))?.problem;
  if (problem) throw new InputError(`no replica would read the decision ${problem}. Delete others first.`);
  for (const manifest of manifests)
    await apply(config, collectionIn(namespace), manifest).catch((error: unknown) => {
      const remedy = {
        403: `ask for a Role with create and patch on policies.patchguard.io in ${namespace}`,
        404: 'install the CRD policies.patchguard.io with the chart or install.yaml, or name the namespace with --policies',
      }[statusOf(error) ?? 0];
      throw new InputError(`cannot apply the decision (${explainApiError(error)})${remedy ? `: ${remedy}` : ''}`);
    });
}
