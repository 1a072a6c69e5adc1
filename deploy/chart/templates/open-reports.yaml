{{- if .Values.openReports.enabled }}
{{- if not .Values.store.enabled }}
{{- fail "openReports.enabled needs store.enabled: the reports are made from the store" }}
{{- end }}
# Whoever may view a namespace may read its Report.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "patchguard.name" . }}-reports
  labels:
    {{- include "patchguard.selector" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [openreports.io]
    resources: [reports]
    verbs: [get, list, watch]
{{- end }}
