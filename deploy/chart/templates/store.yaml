{{- $name := include "patchguard.name" . }}
{{- $store := .Values.store }}
{{- if $store.enabled }}
{{- if $store.installCRD }}
{{- /* Not in crds/, which `helm upgrade` passes over. */}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: findings.patchguard.io
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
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
{{- end }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  hard:
    count/findings.patchguard.io: {{ int64 $store.maxRecords | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-store
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
rules:
  - apiGroups: [patchguard.io]
    resources: [findings]
    verbs: [get, list, watch, create, update, delete]
  # Kubernetes takes up to five minutes to count a new CRD's objects, and refuses them until someone has.
  - apiGroups: [""]
    resources: [resourcequotas/status]
    resourceNames: [{{ $name }}]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-store
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-store }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
{{- end }}
