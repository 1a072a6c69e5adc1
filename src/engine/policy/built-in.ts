import type { PolicyFile } from './schema.js';
import { REMOVAL_RULES } from './vocabulary.js';

export const RESTORE_MANAGER = 'patchguard-restore';
const CLUSTER_API = ['cluster.x-k8s.io', '*.cluster.x-k8s.io'];

const REFERENCES = [
  'spec.identityRef',
  'spec.infrastructureRef',
  'spec.controlPlaneRef',
  'spec.template.spec.identityRef',
  'spec.template.spec.infrastructureRef',
  'spec.machineTemplate.infrastructureRef',
  'spec.machineTemplate.spec.infrastructureRef',
];

const BY_PREFIX = `attachdetach certificate clusterrole-aggregation cronjob daemon-set deployment device-taint-eviction
  disruption endpoint endpointslice endpointslicemirroring ephemeral-volume expand job namespace node pv-protection
  pvc-protection replicaset replication resource-claim resourcequota route selinux-warning service service-account
  service-cidrs statefulset storage-version-migrator ttl ttl-after-finished validatingadmissionpolicy-status
  volumeattributesclass-protection`;
const BY_NAME = `generic-garbage-collector horizontal-pod-autoscaler kube-apiserver-serving-clustertrustbundle-publisher
  legacy-service-account-token-cleaner persistent-volume-binder pod-garbage-collector podcertificaterequestcleaner
  root-ca-cert-publisher storage-version-garbage-collector`;

/** The controllers' accounts are named one by one, since add-ons live in kube-system too. */
const KUBERNETES_USERS = [
  ...['system:apiserver', 'system:kube-controller-manager', 'system:kube-scheduler', 'system:node:*'],
  ...[...BY_PREFIX.split(/\s+/).map((name) => `${name}-controller`), ...BY_NAME.split(/\s+/)].map(
    (name) => `system:serviceaccount:kube-system:${name}`,
  ),
];

/** All that patchguard knows of particular kinds and tools, in the format of a user's policy file. */
export const builtInPolicy: PolicyFile = {
  protect: [
    {
      groups: CLUSTER_API,
      paths: [
        ...REFERENCES.flatMap((reference) => [reference, `${reference}.name`]),
        'spec.controlPlaneEndpoint.host', // an endpoint with a port alone is not set yet, and Cluster API clears it
        'spec.bootstrap',
        'spec.template.spec.bootstrap',
        'spec.providerID',
        'spec.topology',
      ],
    },
  ],
  allow: [
    { managers: [RESTORE_MANAGER], rules: ['overwrite', 'recreate'], reason: 'a person has read the plan' },
    {
      groups: ['', 'events.k8s.io', 'discovery.k8s.io', 'apps', 'certificates.k8s.io'],
      kinds: ['Pod', 'Event', 'Endpoints', 'EndpointSlice', 'ControllerRevision', 'CertificateSigningRequest'],
      rules: ['deletion', 'recreate'],
      reason: 'they live briefly, and their controllers make new ones',
    },
    {
      managers: ['clusterctl'],
      rules: [...REMOVAL_RULES, 'overwrite', 'status-discarded'],
      reason: 'a resumed move replaces half-moved copies with the objects of the source cluster',
    },
    {
      groups: ['coordination.k8s.io'],
      kinds: ['Lease'],
      rules: ['write-loop', 'spec-clobber', 'overwrite', 'deletion', 'recreate'],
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
    {
      groups: [''],
      kinds: ['Service'],
      paths: [
        'spec.clusterIP',
        'spec.clusterIPs',
        'spec.ipFamilies',
        'spec.ipFamilyPolicy',
        'spec.ports[*].nodePort',
        'spec.healthCheckNodePort',
        'spec.sessionAffinityConfig',
      ],
      reason: 'the API server keeps these when a write leaves them out, or drops them when they no longer apply',
    },
    {
      groups: [''],
      kinds: ['Namespace'],
      paths: ['spec.finalizers'],
      reason: 'the API server keeps them when a write leaves them out',
    },
    {
      groups: ['apps'],
      kinds: ['DaemonSet'],
      paths: ['metadata.annotations["deprecated.daemonset.template.generation"]'],
      reason: 'the API server keeps it when a write leaves it out',
    },
    {
      groups: [''],
      kinds: ['Node'],
      paths: ['node.kubernetes.io/*', '*/uninitialized', '*/unregistered', '*/agent-not-ready'].map(
        (key) => `spec.taints[key=${key}]`,
      ),
      reason: 'one component sets such a taint for another to lift once the node is ready',
    },
    {
      groups: ['argoproj.io'],
      users: ['system:serviceaccount:*argocd-server'],
      paths: ['spec'],
      rules: ['spec-clobber', 'overwrite'],
      reason: "Argo CD's server edits a spec as a person asks it to, through the UI or the CLI",
    },
    {
      groups: ['argoproj.io'],
      managers: ['argocd-application-controller'],
      paths: [
        'metadata.annotations["argocd.argoproj.io/refresh"]',
        'metadata.annotations["argocd.argoproj.io/hydrate"]',
      ],
      reason: "these are requests, which Argo CD's controller clears once it has acted on them",
    },
  ],
  // Each is a copy of the whole object, with whatever else is redacted in it.
  redact: [
    {
      paths: [
        'cluster.x-k8s.io/conversion-data',
        'kapp.k14s.io/original*',
        '*/last-applied',
        'objectset.rio.cattle.io/applied',
      ].map((key) => `**.annotations["${key}"]`),
    },
  ],
  harmless: [
    {
      paths: [
        ...['name', 'namespace', 'kind', 'apiVersion', 'image', 'labels.*', 'matchLabels.*'].map(
          (name) => `**.${name}`,
        ),
        ...['type', 'status', 'reason'].map((name) => `status.**.conditions[*].${name}`),
        'metadata.finalizers[*]',
        'metadata.ownerReferences[*].*',
      ],
    },
  ],
  // Under these names a credential may be a key or a number.
  mask: [
    {
      paths: [
        '**.*tokens',
        '**.*token',
        '**.*password*',
        '**.*secret',
        '**.*secrets',
        '**.*credentials',
        '**.*keys',
        '**.pin',
      ],
    },
  ],
  managers: {
    aliases: ['kubectl*'],
    interactive: ['kubectl-edit', 'kubectl-label', 'kubectl-annotate', 'kubectl-patch', 'kubectl-set', 'kubectl-taint'],
    listRewriting: ['kubectl-patch'],
    // Each writes what a manifest says, and prunes what left it.
    declarative: [
      'kubectl-client-side-apply',
      'helm',
      'helm-controller',
      'kustomize-controller',
      'argocd-controller',
      'argocd-application-controller',
      'fleetagent',
      'kapp',
      'Terraform',
      'HashiCorp', // the User-Agent of the Kubernetes provider, under OpenTofu too
      'terraform-provider-*',
      'pulumi-*',
    ],
    manual: ['kubectl*', 'k9s'],
    creators: ['kubectl-create'],
    wholesale: ['kubectl-replace', 'kubectl'], // `kubectl rollout undo` writes as plain kubectl
    standIns: ['before-first-apply', 'ancient-changes', 'clusterctl', 'velero*', RESTORE_MANAGER],
    shared: ['manager'],
  },
  users: { kubernetes: KUBERNETES_USERS },
  markers: {
    moving: ['clusterctl.cluster.x-k8s.io/delete-for-move'],
    dryRun: ['topology.cluster.x-k8s.io/dry-run'],
  },
  fields: {
    failures: ['failure', 'error']
      .flatMap((word) => ['', 's', 'Reason', 'Message', 'Type', 'Code'].map((ending) => word + ending))
      .concat('lastError', 'reason', 'message'),
    discriminators: ['type'],
  },
};
