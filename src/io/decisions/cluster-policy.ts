import { parsePolicy } from '../../engine/policy/parse.js';
import { InputError } from '../../engine/text/input-error.js';
import type { PolicyParts } from '../input/policy-file.js';
import { explainApiError, statusOf } from '../kube/api-error.js';
import { ClusterView } from '../kube/cluster-view.js';
import { hasKubeConfig, loadKubeConfig, type Target } from '../kube/kubeconfig.js';
import { installedPolicy, listDecisions } from './decision-api.js';

/** The policy file and the decisions of an install, as far as this user may read them. `note` is told what is lacking. */
export async function clusterPolicy(
  target: Target,
  namespace: string,
  note: (text: string) => void,
): Promise<PolicyParts> {
  if (!hasKubeConfig(target)) return { decisions: [] };
  const view = new ClusterView(loadKubeConfig(target));
  const lacking =
    (what: string) =>
    (error: unknown): undefined => {
      const cause = error instanceof InputError ? error.message : explainApiError(error);
      if (statusOf(error) !== 404)
        note(`Note: cannot read ${what} in ${namespace} (${cause}), so answered cases may be shown as open.`);
    };
  const [file, decisions = []] = await Promise.all([
    installedPolicy(view, namespace)
      .then((text) => (text ? parsePolicy(text, 'policy.yaml') : undefined))
      .catch(lacking("the policy's ConfigMap")),
    listDecisions(view, namespace).catch(lacking('the decisions')),
  ]);
  return { file, decisions };
}
