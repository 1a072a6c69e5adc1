# Rendered from deploy/chart by `npm run render`. Change the chart, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: patchguard-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: patchguard/templates/store.yaml
apiVersion: v1
kind: ResourceQuota
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
spec:
  hard:
    count/findings.patchguard.io: "5000"
---
# Source: patchguard/templates/availability.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
spec:
  maxUnavailable: 1
  # A broken replica must not hold up a node drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: patchguard
      app.kubernetes.io/instance: "patchguard"
---
# Source: patchguard/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
---
# Source: patchguard/templates/certificates.yaml
# The replicas fill this in. It comes with the install because RBAC cannot limit `create` to one name.
apiVersion: v1
kind: Secret
metadata:
  name: patchguard-tls
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
type: Opaque
---
# Source: patchguard/templates/policy.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
data:
  policy.yaml: |
    mode: dry-run
---
# Source: patchguard/templates/decisions.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.patchguard.io
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
  annotations:
    # To delete the CRD would delete every decision.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: patchguard.io
  scope: Namespaced
  names: { kind: Policy, listKind: PolicyList, plural: policies, singular: policy }
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Allows, type: string, jsonPath: ".spec.allow[0].paths" }
        - { name: Protects, type: string, jsonPath: ".spec.protect[0].paths" }
        - { name: Expires, type: string, jsonPath: .spec.expires }
        - { name: Reason, type: string, jsonPath: .spec.reason }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          type: object
          description: A decision. Replicas add its entries to those of the policy file.
          required: [spec]
          properties:
            spec: {"nullable":true,"properties":{"allow":{"description":"Writes that look wrong and are meant.","items":{"nullable":true,"properties":{"groups":{"description":"API groups; \"\" is the core group.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"kinds":{"description":"Kinds, such as Machine.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"managers":{"description":"Field managers of the writer.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"names":{"description":"Names of the object.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"namespaces":{"description":"Namespaces of the object.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"paths":{"description":"Paths as findings print them. * and ? match within a step, ** any depth.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"reason":{"description":"Why this is healthy, for the next reader.","nullable":true,"type":"string"},"rules":{"description":"The rules to silence. Default: the three rules for removals.","items":{"enum":["spec-clobber","status-drop","metadata-clobber","overwrite","deletion","timestamp-only","recreate","status-discarded","status-rollback","stale-write","conflict-burst","write-loop","field-fight","written-back"],"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"users":{"description":"User names, such as system:serviceaccount:NAMESPACE:NAME.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"}},"type":"object","x-kubernetes-preserve-unknown-fields":true},"nullable":true,"type":"array"},"expires":{"description":"From this time on it has no effect.","format":"date-time","nullable":true,"type":"string"},"overrides":{"description":"Other behaviour for some writes. Later entries win.","items":{"nullable":true,"properties":{"blockAt":{"description":"Where the loss rules act: on what must stay, on all errors, or on warnings too.","enum":["protected","error","warning"],"nullable":true,"type":"string"},"groups":{"description":"API groups; \"\" is the core group.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"kinds":{"description":"Kinds, such as Machine.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"mode":{"description":"dry-run logs, enforce denies errors, repair puts lost values back.","enum":["dry-run","enforce","repair"],"nullable":true,"type":"string"},"names":{"description":"Names of the object.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"namespaces":{"description":"Namespaces of the object.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"rules":{"description":"What to do about each rule, in place of what the mode would do.","nullable":true,"properties":{"conflict-burst":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"deletion":{"enum":["off","log","warn","deny","repair"],"nullable":true,"type":"string"},"field-fight":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"metadata-clobber":{"enum":["off","log","warn","deny","repair"],"nullable":true,"type":"string"},"overwrite":{"enum":["off","log","warn","deny","repair"],"nullable":true,"type":"string"},"recreate":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"spec-clobber":{"enum":["off","log","warn","deny","repair"],"nullable":true,"type":"string"},"stale-write":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"status-discarded":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"status-drop":{"enum":["off","log","warn","deny","repair"],"nullable":true,"type":"string"},"status-rollback":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"timestamp-only":{"enum":["off","log","warn","deny","repair"],"nullable":true,"type":"string"},"write-loop":{"enum":["off","log","warn"],"nullable":true,"type":"string"},"written-back":{"enum":["off","log","warn"],"nullable":true,"type":"string"}},"type":"object","x-kubernetes-preserve-unknown-fields":true},"users":{"description":"User names, such as system:serviceaccount:NAMESPACE:NAME.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"}},"type":"object","x-kubernetes-preserve-unknown-fields":true},"nullable":true,"type":"array"},"protect":{"description":"What may not be removed, overwritten or deleted.","items":{"nullable":true,"properties":{"against":{"description":"What it stops. Default: removal.","items":{"enum":["removal","overwrite","deletion"],"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"except":{"description":"Who may do it all the same. A match in either list is enough.","nullable":true,"properties":{"managers":{"description":"Field managers.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"users":{"description":"User names, such as system:serviceaccount:NAMESPACE:NAME.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"}},"type":"object","x-kubernetes-preserve-unknown-fields":true},"groups":{"description":"API groups; \"\" is the core group.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"kinds":{"description":"Kinds, such as Machine.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"names":{"description":"Names of the object.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"namespaces":{"description":"Namespaces of the object.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"paths":{"description":"Paths as findings print them. * and ? match within a step, ** any depth.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"},"users":{"description":"User names, such as system:serviceaccount:NAMESPACE:NAME.","items":{"maxLength":4096,"nullable":true,"type":"string"},"minItems":1,"nullable":true,"type":"array"}},"type":"object","x-kubernetes-preserve-unknown-fields":true},"nullable":true,"type":"array"},"reason":{"description":"Why, for the next reader.","nullable":true,"type":"string"}},"type":"object","x-kubernetes-preserve-unknown-fields":true}
---
# Source: patchguard/templates/store.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: findings.patchguard.io
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
  annotations:
    # The records may hold the only copy of a lost value.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: patchguard.io
  scope: Namespaced
  names: { kind: Finding, listKind: FindingList, plural: findings, singular: finding }
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Rule, type: string, jsonPath: .spec.rule }
        - { name: Object, type: string, jsonPath: .spec.object }
        - { name: Writer, type: string, jsonPath: .spec.writer }
        - { name: Action, type: string, jsonPath: .spec.action }
        - { name: Count, type: integer, jsonPath: .spec.count }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
        - { name: Last seen, type: date, jsonPath: .spec.lastTime, priority: 1 }
        - { name: Severity, type: string, jsonPath: .spec.severity, priority: 1 }
        - { name: ID, type: string, jsonPath: .spec.id, priority: 1 }
      schema:
        openAPIV3Schema:
          type: object
          description: The writes of one user that one rule found on the same paths of one object.
          required: [spec]
          properties:
            spec:
              type: object
              required: [finding]
              properties:
                id: { type: string, description: The id to give to patchguard restore. }
                rule: { type: string }
                severity: { type: string, description: The worst of all its writes. }
                object: { type: string, description: "Kind, namespace and name." }
                writer: { type: string }
                action: { type: string, description: What became of the latest write. }
                count: { type: integer, format: int64, description: How many writes it stands for. }
                firstTime: { type: string }
                lastTime: { type: string }
                finding: { type: string, description: "A patchguard/v1 finding as JSON text, masked as the log is." }
                exact: { type: string, description: "The lost values as JSON text, where the finding masks some." }
                earlier: { type: string, description: "As JSON text, the largest other values that were lost before." }
                valuesFrom:
                  type: object
                  description: The write whose lost values are kept.
                  properties:
                    time: { type: string }
                    landed: { type: boolean }
                tally: { type: string, description: JSON text by which replicas add up the count. }
---
# Source: patchguard/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: patchguard
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
rules:
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
    resourceNames: [zz-patchguard]
    verbs: [get, patch]
---
# Source: patchguard/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: patchguard
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: patchguard }
subjects:
  - { kind: ServiceAccount, name: patchguard, namespace: "patchguard-system" }
---
# Source: patchguard/templates/decisions.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: patchguard-decisions
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
rules:
  - apiGroups: [patchguard.io]
    resources: [policies]
    verbs: [list, watch]
---
# Source: patchguard/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [patchguard-tls]
    verbs: [get, patch]
---
# Source: patchguard/templates/store.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: patchguard-store
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
rules:
  - apiGroups: [patchguard.io]
    resources: [findings]
    verbs: [get, list, watch, create, update, delete]
  # Kubernetes takes up to five minutes to count a new CRD's objects, and refuses them until someone has.
  - apiGroups: [""]
    resources: [resourcequotas/status]
    resourceNames: [patchguard]
    verbs: [patch]
---
# Source: patchguard/templates/decisions.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: patchguard-decisions
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: patchguard-decisions }
subjects:
  - { kind: ServiceAccount, name: patchguard, namespace: "patchguard-system" }
---
# Source: patchguard/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: patchguard }
subjects:
  - { kind: ServiceAccount, name: patchguard, namespace: "patchguard-system" }
---
# Source: patchguard/templates/store.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: patchguard-store
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: patchguard-store }
subjects:
  - { kind: ServiceAccount, name: patchguard, namespace: "patchguard-system" }
---
# Source: patchguard/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
spec:
  selector:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
  ports:
    - { name: https, port: 443, targetPort: https }
    - { name: metrics, port: 8080, targetPort: metrics }
---
# Source: patchguard/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: patchguard
  namespace: "patchguard-system"
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      app.kubernetes.io/name: patchguard
      app.kubernetes.io/instance: "patchguard"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: patchguard
        app.kubernetes.io/instance: "patchguard"
    spec:
      serviceAccountName: patchguard
      # Service links would set PATCHGUARD_PORT, which is also a flag.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: patchguard
              app.kubernetes.io/instance: "patchguard"
      containers:
        - name: patchguard
          image: "patchguard:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - "--host=0.0.0.0"
            - --port=8443
            - --metrics-port=8080
            - --policy=/etc/patchguard/policy/policy.yaml
            - --shutdown-delay=10
            - --store=patchguard-system
            - --store-max-records=5000
            - --store-max-bytes=67108864
            - --store-max-age=1209600
            - --store-writes-per-second=20
            - --policies=patchguard-system
            - --service=patchguard-system/patchguard
            - --cert-secret=patchguard-tls
            - --cert-lifetime=31536000
            - --validating-webhook=zz-patchguard
            - --mutating-webhook=zz-patchguard
          ports:
            - { name: https, containerPort: 8443 }
            - { name: metrics, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          resources:
            limits:
              memory: 768Mi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: policy, mountPath: /etc/patchguard/policy, readOnly: true }
      volumes:
        - name: policy
          configMap: { name: patchguard }
---
# Source: patchguard/templates/webhooks.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: zz-patchguard
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: mutate.patchguard.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        namespace: "patchguard-system"
        name: patchguard
        port: 443
    rules:
      - operations: [UPDATE]
        apiGroups:
          - cluster.x-k8s.io
          - infrastructure.cluster.x-k8s.io
          - controlplane.cluster.x-k8s.io
          - bootstrap.cluster.x-k8s.io
          - addons.cluster.x-k8s.io
          - ipam.cluster.x-k8s.io
          - fleet.cattle.io
          - machine.sapcloud.io
        apiVersions: ["*"]
        resources: ["*", "*/status", "*/scale"]
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
        - patchguard-system
      - key: patchguard.io/ignore
        operator: NotIn
        values:
        - "true"
    matchConditions:
      - name: not-leases
        expression: request.resource.group != "coordination.k8s.io"
---
# Source: patchguard/templates/webhooks.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: zz-patchguard
  labels:
    app.kubernetes.io/name: patchguard
    app.kubernetes.io/instance: "patchguard"
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: validate.patchguard.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: Ignore
    timeoutSeconds: 2
    clientConfig:
      service:
        namespace: "patchguard-system"
        name: patchguard
        port: 443
    rules:
      - operations: [UPDATE]
        apiGroups:
          - cluster.x-k8s.io
          - infrastructure.cluster.x-k8s.io
          - controlplane.cluster.x-k8s.io
          - bootstrap.cluster.x-k8s.io
          - addons.cluster.x-k8s.io
          - ipam.cluster.x-k8s.io
          - fleet.cattle.io
          - machine.sapcloud.io
        apiVersions: ["*"]
        resources: ["*", "*/status", "*/scale"]
      - operations: [CREATE, DELETE]
        apiGroups: ["cluster.x-k8s.io","infrastructure.cluster.x-k8s.io","controlplane.cluster.x-k8s.io","bootstrap.cluster.x-k8s.io","addons.cluster.x-k8s.io","ipam.cluster.x-k8s.io","fleet.cattle.io","machine.sapcloud.io"]
        apiVersions: ["*"]
        resources: ["*"]
      - operations: [DELETE]
        apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        resources: [customresourcedefinitions]
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - kube-node-lease
        - patchguard-system
      - key: patchguard.io/ignore
        operator: NotIn
        values:
        - "true"
    matchConditions:
      - name: not-leases
        expression: request.resource.group != "coordination.k8s.io"
      - name: not-passing-things
        expression: >-
          request.operation == "UPDATE" || !(
          request.resource.group in ["authentication.k8s.io", "authorization.k8s.io", "events.k8s.io"] ||
          request.resource.group == "" && request.resource.resource in ["bindings", "events"] ||
          request.resource.group == "" && request.resource.resource == "pods" && request.operation == "CREATE")
      - name: crds-of-guarded-kinds
        expression: >-
          request.operation != "DELETE" || request.resource.group != "apiextensions.k8s.io" ||
          ["*.cluster.x-k8s.io","*.infrastructure.cluster.x-k8s.io","*.controlplane.cluster.x-k8s.io","*.bootstrap.cluster.x-k8s.io","*.addons.cluster.x-k8s.io","*.ipam.cluster.x-k8s.io","*.fleet.cattle.io","*.machine.sapcloud.io"].exists(name, name in [
          string(oldObject.metadata.name), "*." + string(oldObject.spec.group), string(oldObject.spec.names.plural) + ".*", "*.*",
          "*.apiextensions.k8s.io", "customresourcedefinitions.apiextensions.k8s.io"])
