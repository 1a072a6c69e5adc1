/** These hold even for a policy with `builtIn: false` that does not list them, since files of 0.1.0 lack the keys. */
export const LISTS_BY_DEFAULT = { manual: ['kubectl*', 'k9s'], creators: ['kubectl-create'] };

const CREDENTIAL_NAMES = [
  ...['*token*', '*password*', '*passwd*', '*pass', '*pwd', '*passphrase*', '*credential*', '*auth', '*authorization'],
  ...['?*key', '*keys', '*privateKey*', '*key?data', '*keyData'], // `key` alone goes by its neighbours
  ...[
    '*secret',
    '*secrets',
    '*kubeconfig',
    '*dockerconfigjson',
    '*dsn',
    '*connectionString',
    '*psk',
    '*salt',
    '*cookie',
  ],
  ...['*pw', '*netrc', '*.env', '*keystore', '*.jks', '*.p12', '*.pfx', 'binaryData'],
  ...['*webhook?url', '*webhookUrl', '*license'],
];
/** Text that people put anything into. */
const FREE_TEXT = [
  '*args',
  '*arguments',
  '*command',
  '*commands',
  'cmd',
  '*script',
  'content',
  'userData',
  'additionalConfig',
];

/** Like the lists above, this holds for a policy with `builtIn: false` that lacks the key. */
export const MASK_BY_DEFAULT = [
  { paths: [...CREDENTIAL_NAMES, ...FREE_TEXT].map((name) => `**${name.includes('.') ? `["${name}"]` : `.${name}`}`) },
];

const BY_PREFIX = `attachdetach certificate clusterrole-aggregation cronjob daemon-set deployment disruption endpoint
  endpointslice endpointslicemirroring ephemeral-volume expand job namespace node pv-protection pvc-protection replicaset
  replication resource-claim resourcequota route selinux-warning service service-account service-cidrs statefulset ttl
  ttl-after-finished validatingadmissionpolicy-status volumeattributesclass-protection`;
const BY_NAME = `generic-garbage-collector horizontal-pod-autoscaler legacy-service-account-token-cleaner
  persistent-volume-binder pod-garbage-collector root-ca-cert-publisher`;

/** The controllers' accounts are named one by one, since add-ons live in kube-system too. */
export const KUBERNETES_USERS = [
  ...['system:apiserver', 'system:kube-controller-manager', 'system:kube-scheduler', 'system:node:*'],
  ...[...BY_PREFIX.split(/\s+/).map((name) => `${name}-controller`), ...BY_NAME.split(/\s+/)].map(
    (name) => `system:serviceaccount:kube-system:${name}`,
  ),
];
