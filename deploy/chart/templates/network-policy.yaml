{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "patchguard.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: https }]
      from: {{ toJson .Values.networkPolicy.apiServerPeers }}
    - ports: [{ port: metrics }]
      from: {{ toJson .Values.networkPolicy.metricsPeers }}
{{- end }}
