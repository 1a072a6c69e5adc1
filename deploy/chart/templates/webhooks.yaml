{{- $webhook := .Values.webhook }}
{{- $runsDry := not (include "patchguard.acts" .) }}
{{- if not (or $webhook.mutating $runsDry) }}
{{- with include "patchguard.repairs" . }}
{{- fail (printf "%s needs webhook.mutating: without it nothing is repaired, and a write that loses a value is denied" .) }}
{{- end }}
{{- end }}
{{- /* AKS would edit the namespaceSelector and own it, and Helm 4 would then refuse to upgrade. */}}
{{- $annotations := mergeOverwrite (dict "admissions.enforcer/disabled" "true") ($webhook.annotations | default dict) }}
{{- if .Values.certManager.enabled }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (print .Release.Namespace "/" (include "patchguard.name" .)) }}
{{- end }}
{{- $defersToken := include "patchguard.defersToken" . }}
{{- if $defersToken }}
{{- $_ := set $annotations "patchguard.io/token-deferred" "true" }}
{{- end }}
{{- $token := and .Values.certManager.enabled (not $defersToken) | ternary (include "patchguard.token" .) "" }}
{{- $isBare := eq (include "patchguard.livePath" .) "/validate" }}
{{- range $hook, $kind := dict "mutate" "Mutating" "validate" "Validating" }}
{{- if or $webhook.mutating (eq $hook "validate") }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata:
  name: {{ include "patchguard.webhookName" $ }}
  labels:
    {{- include "patchguard.selector" $ | nindent 4 }}
  annotations:
    {{- toYaml $annotations | nindent 4 }}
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
        {{- /* Otherwise the replicas set the path. A bare one stays until they do, as the running ones may need it. */}}
        {{- if $token }}
        path: /{{ $hook }}/{{ $token }}
        {{- else if $isBare }}
        path: /{{ $hook }}
        {{- end }}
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
      {{- if eq $hook "validate" }}
      {{- include "patchguard.deletionRules" $ | nindent 6 }}
      {{- end }}
    namespaceSelector:
      {{- include "patchguard.namespaceSelector" (list $ $kind) | nindent 6 }}
    {{- with $webhook.objectSelector }}
    objectSelector:
      {{- toYaml . | nindent 6 }}
    {{- end }}
    matchConditions:
      - name: not-leases
        expression: request.resource.group != "coordination.k8s.io"
      {{- if eq $hook "validate" }}
      {{- include "patchguard.deletionConditions" $ | nindent 6 }}
      {{- end }}
{{- end }}
{{- end }}
