import { ClusterView } from '../io/kube/cluster-view.js';
import { loadKubeConfig } from '../io/kube/kubeconfig.js';
import { examine } from '../tools/doctor/examine.js';
import { printChecks } from '../tools/doctor/printout.js';
import type { ClusterFlags } from './flags.js';

export function doctor(flags: ClusterFlags): Promise<number> {
  return printChecks(examine(new ClusterView(loadKubeConfig(flags)), Date.now()));
}
