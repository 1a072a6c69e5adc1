apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # A broken replica must not hold up a node drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "patchguard.selector" . | nindent 6 }}
{{- if .Values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "patchguard.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "patchguard.name" . }} }
  minReplicas: {{ .Values.replicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: AverageValue, averageValue: {{ quote .Values.autoscaling.targetCPU }} }
{{- end }}
