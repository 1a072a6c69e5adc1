{{- define "metadata" }}
  name: {{ .Release.Name }}
  labels:
    app: shop
    {{- if .Values.extras }}
    example.com/backup: nightly
    {{- end }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "metadata" . }}
data:
  version: {{ .Values.version }}
  {{- if .Values.extras }}
  cache.conf: size=64
  search.conf: shards=2
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "metadata" . }}
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: shop
          image: example.com/shop:{{ .Values.version }}
          {{- if .Values.extras }}
          env:
            - { name: CACHE, value: local }
        - name: cache
          image: example.com/cache:one
      nodeSelector: { disk: fast }
          {{- end }}
---
apiVersion: example.com/v1
kind: Widget
metadata: {{- include "metadata" . }}
spec:
  version: {{ .Values.version }}
  zone: a
  tier: gold
  parts:
    - name: front
    {{- if .Values.extras }}
    - name: cache
  backup: { every: day, to: vault }
  keepDays: 90
    {{- end }}
