{{- $name := include "patchguard.name" . }}
{{- $ownCertificates := not .Values.certManager.enabled }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
rules:
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - validatingwebhookconfigurations
      {{- if .Values.webhook.mutating }}
      - mutatingwebhookconfigurations
      {{- end }}
    resourceNames: [{{ include "patchguard.webhookName" . }}]
    verbs: [get{{ if $ownCertificates }}, patch{{ end }}]
  {{- if .Values.openReports.enabled }}
  - apiGroups: [openreports.io]
    resources: [reports, clusterreports]
    resourceNames: [patchguard{{ if ne .Release.Namespace "patchguard-system" }}-{{ .Release.Namespace }}{{ end }}]
    verbs: [list, create, patch, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
{{- if $ownCertificates }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $name }}-tls]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }} }
{{- end }}
