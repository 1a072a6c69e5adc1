import type { PolicyFile } from './schema.js';

export const RESTORE_MANAGER = 'patchguard-restore';
const CLUSTER_API = ['cluster.x-k8s.io', '*.cluster.x-k8s.io'];

/** All that patchguard knows of particular kinds and tools, in the format of a user's policy file. */
export const builtInPolicy: PolicyFile = {
  protect: [
    {
      groups: CLUSTER_API,
      paths: [
        'spec.identityRef',
        'spec.identityRef.name',
        'spec.infrastructureRef',
        'spec.infrastructureRef.name',
        'spec.controlPlaneRef',
        'spec.controlPlaneRef.name',
        'spec.controlPlaneEndpoint',
        'spec.controlPlaneEndpoint.host',
        'spec.bootstrap',
        'spec.providerID',
        'spec.topology',
      ],
    },
  ],
  allow: [
    {
      groups: ['coordination.k8s.io'],
      kinds: ['Lease'],
      rules: ['write-loop', 'spec-clobber'],
      reason: 'a Lease exists to be renewed, taken over and released',
    },
    {
      groups: [''],
      kinds: ['ResourceQuota'],
      rules: ['field-fight'],
      paths: ['status.used'],
      reason: 'admission raises usage and the quota controller lowers it',
    },
    {
      groups: [''],
      kinds: ['Pod'],
      paths: ['spec.schedulingGates', 'status.nominatedNodeName'],
      reason: 'one component sets these for another to remove',
    },
  ],
  redact: [
    {
      paths: [
        '**.*token',
        '**.*tokens',
        '**.*password*',
        '**.*passwd',
        '**.*passphrase',
        '**.?*key', // not `key` alone, which selectors and tolerations use
        '**.*privateKey*',
        '**.*keyData',
        '**.*clientSecret',
        '**.*_secret',
        '**.*kubeconfig',
        '**.userData',
      ],
    },
    { groups: CLUSTER_API, paths: ['**.files[*].content', '**.additionalConfig'] },
  ],
  managers: {
    aliases: ['kubectl*'],
    interactive: ['kubectl-edit', 'kubectl-label', 'kubectl-annotate', 'kubectl-patch', 'kubectl-set', 'kubectl-taint'],
    listRewriting: ['kubectl-patch'],
    declarative: ['helm', 'helm-controller', 'kubectl-client-side-apply', 'argocd-controller', 'kustomize-controller'],
    wholesale: ['kubectl-replace', 'kubectl'], // `kubectl rollout undo` writes as plain kubectl
    standIns: ['before-first-apply', 'ancient-changes', 'clusterctl', 'velero*', RESTORE_MANAGER],
    shared: ['manager'],
  },
  markers: {
    moving: ['clusterctl.cluster.x-k8s.io/delete-for-move'],
    dryRun: ['topology.cluster.x-k8s.io/dry-run'],
  },
  fields: {
    failures: ['failure*', 'error*', 'lastError', 'reason', 'message'],
    discriminators: ['type'],
  },
};
