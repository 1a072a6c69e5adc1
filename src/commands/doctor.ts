import { ClusterView } from '../io/kube/cluster-view.js';
import { loadKubeConfig } from '../io/kube/kubeconfig.js';
import type { CaseReader } from '../tools/doctor/denials.js';
import { examine } from '../tools/doctor/examine.js';
import { printChecks } from '../tools/doctor/printout.js';
import type { ClusterFlags } from './flags.js';
import { readCases } from './read-cases.js';

export function doctor(flags: ClusterFlags): Promise<number> {
  const casesIn: CaseReader = async (store, policies) =>
    (await readCases([], { ...flags, store, policies }, { isQuiet: true })).cases.all();
  return printChecks(examine(new ClusterView(loadKubeConfig(flags)), { now: Date.now(), casesIn }));
}
