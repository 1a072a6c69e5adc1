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

{{/* The defaults again, since `helm upgrade --reuse-values` from a chart without the store brings none. */}}
{{- define "patchguard.store" -}}
{{- $store := dict "enabled" true "installCRD" true "maxRecords" 5000 "maxBytes" 67108864 "maxAgeSeconds" 1209600 "writesPerSecond" 20 -}}
{{- range $key, $value := .Values.store }}{{ $_ := set $store $key $value }}{{ end -}}
{{- toYaml $store -}}
{{- end -}}

{{- define "patchguard.decisions" -}}
{{- $decisions := dict "enabled" true "installCRD" (include "patchguard.store" . | fromYaml).installCRD -}}
{{- range $key, $value := .Values.decisions }}{{ $_ := set $decisions $key $value }}{{ end -}}
{{- toYaml $decisions -}}
{{- end -}}
