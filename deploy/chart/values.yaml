# A release's chart names its image here. From a checkout, build one from the Dockerfile, push it, and name it.
image:
  repository: patchguard
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# The policy file (docs/policy.md). Replicas pick up a change without a restart.
policy:
  mode: dry-run
# dry-run, enforce or repair. If set, it replaces policy.mode.
mode: ""
# Never deny or patch, whatever the policy and its overrides say.
dryRun: false

webhook:
  # The mutating hook adds repair, and explains the writes that get a 409 or a 422.
  mutating: true
  # Fail has no effect until the mode or an override leaves dry-run. Then it holds for every guarded write.
  failurePolicy: Ignore
  timeoutSeconds: 2
  # Exact names: the API server takes "*.cluster.x-k8s.io" and matches nothing with it.
  groups:
    - cluster.x-k8s.io
    - infrastructure.cluster.x-k8s.io
    - controlplane.cluster.x-k8s.io
    - bootstrap.cluster.x-k8s.io
    - addons.cluster.x-k8s.io
    - ipam.cluster.x-k8s.io
    - fleet.cattle.io
    - machine.sapcloud.io
  # More groups, with all their resources.
  extraGroups: []
  # Single resources, as in { apiGroups: [""], resources: [secrets, configmaps] }.
  extraRules: []
  # Besides kube-system, kube-node-lease, its own, and those labelled patchguard.io/ignore=true.
  excludedNamespaces: []
  # Label selectors that narrow what is guarded. The namespaces above stay out whatever these say.
  namespaceSelector: {}
  objectSelector: {}
  # On both configurations, over admissions.enforcer/disabled: "true", which is for AKS.
  annotations: {}

# Findings and their exact lost values, kept as objects in this namespace (docs/store.md).
store:
  enabled: true
  # false where another release in the cluster owns the CRD. Uninstalling leaves the CRD and its records.
  installCRD: true
  maxRecords: 5000
  maxBytes: 67108864 # 64 MiB
  maxAgeSeconds: 1209600 # 14 days
  # For each replica.
  writesPerSecond: 20

# Policy objects in this namespace, which `patchguard allow` and `protect` write (docs/cases.md).
decisions:
  enabled: true
  # Default: as store.installCRD. Uninstalling leaves the CRD and the decisions.
  # installCRD: true
# Each namespace's open cases as an openreports.io Report, whose CRDs you install (docs/cases.md).
openReports:
  enabled: false
# Goes into each finding, for reading several clusters' logs together.
clusterName: ""

certificates:
  lifetimeSeconds: 31536000
certManager:
  enabled: false
  # Default: a CA of its own.
  issuerRef: {}
  # For the hooks' paths (docs/security.md), as from `openssl rand -hex 16`. Default: a random one, which Helm keeps.
  # Set it for Argo CD and `helm template`, which would make a new one each time.
  token: ""
# A ConfigMap whose ca.crt signs the API server's client certificate (docs/security.md).
clientCAConfigMap: ""

replicas: 2
host: 0.0.0.0 # "::" in an IPv6 cluster
# Where the API server reaches a Pod. 10250 on private GKE (docs/platforms.md).
port: 8443
metricsPort: 8080
# For a control plane with no route to Pods, as on EKS with an overlay CNI.
hostNetwork: false
shutdownDelaySeconds: 10
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  # No CPU limit: throttling would slow every guarded write.
  limits:
    memory: 768Mi
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
# The two labels that select the Pods cannot be replaced.
podLabels: {}
# Merged over { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }.
podSecurityContext: {}
# Merged over { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }.
securityContext: {}
# For `serve` (docs/commands.md). The mode, the policy and the ports are set only by their own values.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

autoscaling:
  enabled: false
  maxReplicas: 6
  targetCPU: 500m
networkPolicy:
  enabled: false
  # NetworkPolicy peers. An empty list admits everyone to that port, so one of the two is required.
  apiServerPeers: []
  metricsPeers: []
serviceMonitor:
  enabled: false
  labels: {}
alerts:
  enabled: false
  labels: {}
# A ConfigMap labelled grafana_dashboard, for Grafana's sidecar.
dashboard:
  enabled: false
  labels: {}
