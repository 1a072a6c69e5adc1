import type { Json } from '../../engine/fields/json.js';
import { counted } from '../../engine/text/phrases.js';
import type { ReplicaState } from '../../engine/write/probe.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import type { Install } from '../../io/kube/hooks.js';
import { isQuotaUsedUp } from '../../io/store/store-quota.js';
import { lackOfAccess } from './access.js';
import { flagOf, readTheLog } from './install.js';
import { failed, note, type Outcome, ok, unknown } from './outcome.js';

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'delete'];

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
  const lack = await lackOfAccess(view, resources, install, deployment, {
    namespace,
    plural: 'findings',
    verbs: VERBS,
  });
  if (lack) return lack;
  if (await isQuotaUsedUp(view, namespace)) {
    return failed(
      `a ResourceQuota in ${namespace} admits no more findings`,
      'Raise it to the chart value store.maxRecords, or delete findings.',
    );
  }
  const drops = Math.max(0, ...states.map((each) => each.storeDrops));
  if (drops > 0) return note(`a replica has dropped ${counted(drops, 'finding')} since it began`, readTheLog(install));
  return ok(`the replicas may keep findings in ${namespace}`);
}
