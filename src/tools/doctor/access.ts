import { type Json, textField } from '../../engine/fields/json.js';
import { listed } from '../../engine/text/phrases.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import type { Install } from '../../io/kube/hooks.js';
import { podOf } from './install.js';
import { failed, type Outcome, REINSTALL } from './outcome.js';

const GROUP = 'patchguard.io';

/** What keeps the replicas from using one of patchguard's own kinds, if anything does. */
export async function lackOfAccess(
  view: ClusterView,
  resources: readonly Resource[],
  install: Install,
  deployment: Json,
  {
    namespace,
    plural,
    verbs,
  }: { readonly namespace: string; readonly plural: string; readonly verbs: readonly string[] },
): Promise<Outcome | undefined> {
  if (!resources.some((each) => each.group === GROUP && each.plural === plural))
    return failed(`the CRD ${plural}.${GROUP} is missing`, REINSTALL);
  const account = textField(podOf(deployment), 'serviceAccountName') || 'default';
  const allowed = await Promise.all(
    verbs.map((verb) =>
      view.serviceAccountMay(install.namespace, account, { namespace, verb, group: GROUP, resource: plural }),
    ),
  );
  const refused = verbs.filter((_verb, at) => !allowed[at]);
  if (refused.length === 0) return undefined;
  return failed(`the service account ${account} lacks ${listed(refused)} on ${plural} in ${namespace}`, REINSTALL);
}
