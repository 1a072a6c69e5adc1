{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "patchguard.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      # Or the Pod's namespace would push the object's aside, into exported_namespace.
      honorLabels: true
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $alerts := .Files.Get "files/alerts.yaml" }}
  {{- if ne .Release.Namespace "patchguard-system" }}
  {{- $alerts = $alerts | replace "patchguard-system" .Release.Namespace | replace "patchguard cases" (print "patchguard cases --store " .Release.Namespace) }}
  {{- end }}
  {{- $alerts | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "patchguard.name" . | trunc 53 | trimSuffix "-" }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
    {{- merge (dict) (.Values.dashboard.labels | default dict) (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  patchguard.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
