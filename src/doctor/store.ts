import { field, type Json, textField } from '../fields/json.js';
import type { ClusterView } from '../kube/cluster-view.js';
import type { Resource } from '../kube/discovery.js';
import { counted, listed } from '../text/phrases.js';
import type { ReplicaState } from '../write/probe.js';
import { flagOf, type Install, podOf, readTheLog } from './install.js';
import { failed, note, type Outcome, ok, REINSTALL, unknown } from './outcome.js';

const [GROUP, PLURAL] = ['patchguard.io', 'findings'];
const VERBS = ['get', 'list', 'watch', 'create', 'update', 'delete'];

function isUsedUp(quota: Json): boolean {
  const count = (part: string): string => textField(field(field(quota, 'status'), part), `count/${PLURAL}.${GROUP}`);
  // Quantities are canonical, so 5000 reads 5k.
  const number = (quantity: string): number => Number.parseFloat(quantity.replace('k', 'e3').replace('M', 'e6'));
  return number(count('used')) >= number(count('hard'));
}

/** It looks from outside, since a replica learns that its store is broken only once it has a finding to lose. */
export async function store(
  view: ClusterView,
  resources: readonly Resource[],
  install: Install,
  deployment: Json | undefined,
  states: readonly ReplicaState[],
): Promise<Outcome> {
  if (!deployment) return unknown('there is no Deployment to say where it is');
  const namespace = flagOf(deployment, 'store');
  if (!namespace)
    return note('it is off, so lost values are only in the log, masked', 'Set the chart value store.enabled=true.');
  if (!resources.some(({ group, plural }) => group === GROUP && plural === PLURAL))
    return failed(`the CRD ${PLURAL}.${GROUP} is missing`, REINSTALL);

  const account = textField(podOf(deployment), 'serviceAccountName') || 'default';
  const allowed = await Promise.all(
    VERBS.map((verb) =>
      view.serviceAccountMay(install.namespace, account, { namespace, verb, group: GROUP, resource: PLURAL }),
    ),
  );
  const refused = VERBS.filter((_verb, at) => !allowed[at]);
  if (refused.length > 0)
    return failed(`the service account ${account} lacks ${listed(refused)} on findings in ${namespace}`, REINSTALL);
  if ((await view.list(`/api/v1/namespaces/${encodeURIComponent(namespace)}/resourcequotas`)).some(isUsedUp)) {
    return failed(
      `a ResourceQuota in ${namespace} admits no more findings`,
      'Raise it to the chart value store.maxRecords, or delete findings.',
    );
  }
  const drops = Math.max(0, ...states.map((each) => each.storeDrops));
  if (drops > 0) return note(`a replica has dropped ${counted(drops, 'finding')} since it began`, readTheLog(install));
  return ok(`the replicas may keep findings in ${namespace}`);
}
