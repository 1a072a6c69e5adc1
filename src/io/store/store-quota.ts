import { field, type Json, textField } from '../../engine/fields/json.js';
import { explainApiError } from '../kube/api-error.js';
import type { ClusterView } from '../kube/cluster-view.js';

export const QUOTA_RESOURCE = 'count/findings.patchguard.io';

/** The name of the ResourceQuota that refused a record because Kubernetes has yet to count findings for it. */
export const uncountedQuota = (error: unknown): string | undefined =>
  /status unknown for quota: ([a-z0-9.-]+)/.exec(explainApiError(error))?.[1];

/** Whether a ResourceQuota of the store's namespace admits no more records. */
export async function isQuotaUsedUp(view: ClusterView, namespace: string): Promise<boolean> {
  const quotas = await view.list(`/api/v1/namespaces/${encodeURIComponent(namespace)}/resourcequotas`);
  // Quantities are canonical, so 5000 reads 5k.
  const count = (quota: Json, part: string): number =>
    Number.parseFloat(
      textField(field(field(quota, 'status'), part), QUOTA_RESOURCE)
        .replace('k', 'e3')
        .replace('M', 'e6'),
    );
  return quotas.some((quota) => count(quota, 'used') >= count(quota, 'hard'));
}
