{{- $name := include "patchguard.name" . }}
{{- $decisions := .Values.decisions }}
{{- if $decisions.enabled }}
{{- if dig "installCRD" .Values.store.installCRD $decisions }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.patchguard.io
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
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
            spec: {{ .Files.Get "files/policy-spec.yaml" | fromYaml | toJson }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-decisions
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
rules:
  - apiGroups: [patchguard.io]
    resources: [policies]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-decisions
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-decisions }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
{{- end }}
