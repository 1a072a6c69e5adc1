import { examine } from '../doctor/examine.js';
import { printChecks } from '../doctor/printout.js';
import { ClusterView } from '../kube/cluster-view.js';
import { loadKubeConfig } from '../kube/kubeconfig.js';
import type { ClusterFlags } from './flags.js';

export function doctor(flags: ClusterFlags): Promise<number> {
  return printChecks(examine(new ClusterView(loadKubeConfig(flags)), Date.now()));
}
