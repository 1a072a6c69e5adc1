apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
data:
  policy.yaml: |
    {{- set (deepCopy (.Values.policy | default dict)) "mode" (include "patchguard.mode" .) | toYaml | nindent 4 }}
