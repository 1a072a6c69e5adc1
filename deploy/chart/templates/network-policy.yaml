{{- if .Values.networkPolicy.enabled }}
{{- if not (or .Values.networkPolicy.apiServerPeers .Values.networkPolicy.metricsPeers) }}
{{- fail "networkPolicy.enabled alone admits everyone: list networkPolicy.apiServerPeers or networkPolicy.metricsPeers. To open a port on purpose, list { ipBlock: { cidr: 0.0.0.0/0 } } and { namespaceSelector: {} }" }}
{{- end }}
{{- if .Values.hostNetwork }}
{{- fail "networkPolicy cannot be relied on with hostNetwork: turn it off, and use the nodes' firewall" }}
{{- end }}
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
