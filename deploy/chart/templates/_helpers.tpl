{{- define "patchguard.name" -}}
{{- contains "patchguard" .Release.Name | ternary .Release.Name (print .Release.Name "-patchguard") | trunc 55 | trimSuffix "-" -}}
{{- end -}}

{{/* Mutating configurations run in name order, and the guard should see what the others did. */}}
{{- define "patchguard.webhookName" -}}
zz-{{ include "patchguard.name" . }}
{{- end -}}

{{- define "patchguard.selector" -}}
app.kubernetes.io/name: patchguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "patchguard.metadata" -}}
name: {{ include "patchguard.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "patchguard.selector" . | nindent 2 }}
{{- end -}}

{{- define "patchguard.mode" -}}
{{- .Values.mode | default (.Values.policy).mode | default "dry-run" -}}
{{- end -}}
