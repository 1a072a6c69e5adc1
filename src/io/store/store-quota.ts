import { field, type Json, textField } from '../../engine/fields/json.js';
import type { ClusterView } from '../kube/cluster-view.js';

const RESOURCE = 'count/findings.patchguard.io';

export const QUOTA_IS_UNCOUNTED =
  "Kubernetes has yet to count the store's ResourceQuota, and refuses records until then, so findings wait in the replicas. That takes up to five minutes after an install";

/** Whether the ResourceQuotas of the store's namespace admit another record. */
export async function quotaOf(view: ClusterView, namespace: string): Promise<'open' | 'uncounted' | 'used up'> {
  const quotas = await view.list(`/api/v1/namespaces/${encodeURIComponent(namespace)}/resourcequotas`);
  // Quantities are canonical, so 5000 reads 5k.
  const count = (quota: Json, part: string): number =>
    Number.parseFloat(
      textField(field(field(quota, 'status'), part), RESOURCE)
        .replace('k', 'e3')
        .replace('M', 'e6'),
    );
  if (quotas.some((quota) => count(quota, 'used') >= count(quota, 'hard'))) return 'used up';
  return quotas.some((quota) => count(quota, 'hard') >= 0 && Number.isNaN(count(quota, 'used'))) ? 'uncounted' : 'open';
}
