{{- $webhook := .Values.webhook }}
{{- $runsDry := or .Values.dryRun (eq (include "patchguard.mode" .) "dry-run") }}
{{- if and (eq (include "patchguard.mode" .) "repair") (not $webhook.mutating) }}
{{- fail "repair mode needs webhook.mutating: without it, every write that it would repair is denied" }}
{{- end }}
{{- range $hook, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
{{- if or $webhook.mutating (eq $hook "validate") }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: {{ include "patchguard.webhookName" $ }}
  labels:
    {{- include "patchguard.selector" $ | nindent 4 }}
  {{- if $.Values.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ include "patchguard.name" $ }}
  {{- end }}
webhooks:
  - name: {{ $hook }}.patchguard.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    failurePolicy: {{ $runsDry | ternary "Ignore" $webhook.failurePolicy }}
    timeoutSeconds: {{ $webhook.timeoutSeconds }}
    clientConfig:
      service:
        namespace: {{ $.Release.Namespace | quote }}
        name: {{ include "patchguard.name" $ }}
        path: /{{ $hook }}
        port: 443
    rules:
      {{- $groups := concat $webhook.groups $webhook.extraGroups | uniq }}
      {{- if $groups }}
      - operations: [UPDATE]
        apiGroups:
          {{- toYaml (has "*" $groups | ternary (list "*") $groups) | nindent 10 }}
        apiVersions: ["*"]
        resources: ["*", "*/status", "*/scale"]
      {{- end }}
      {{- range $webhook.extraRules }}
      - operations: [UPDATE]
        apiGroups: {{ toJson .apiGroups }}
        apiVersions: ["*"]
        resources: {{ toJson .resources }}
      {{- end }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ concat (list "kube-system" "kube-node-lease" $.Release.Namespace) $webhook.excludedNamespaces | uniq | toJson }}
        - key: patchguard.io/ignore
          operator: NotIn
          values: ["true"]
    matchConditions:
      - name: not-leases
        expression: request.resource.group != "coordination.k8s.io"
{{- end }}
{{- end }}
