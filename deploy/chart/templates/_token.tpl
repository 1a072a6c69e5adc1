{{/* The path that the validating hook has in the cluster. Empty where there is no lookup, as under Argo CD. */}}
{{- define "patchguard.livePath" -}}
{{- with (lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" (include "patchguard.webhookName" .)).webhooks -}}
{{- ((first .).clientConfig.service).path -}}
{{- end -}}
{{- end -}}

{{/*
With cert-manager, whether this upgrade must leave the paths bare. Replicas that know no tokens would answer one with a
404, so that writes would fail or pass unseen. The annotation tells the next upgrade that they have been replaced.
*/}}
{{- define "patchguard.defersToken" -}}
{{- if and .Values.certManager.enabled (eq (include "patchguard.livePath" .) "/validate") -}}
{{- $live := lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" (include "patchguard.webhookName" .) -}}
{{- if not (hasKey ($live.metadata.annotations | default dict) "patchguard.io/token-deferred") }}true{{ end -}}
{{- end -}}
{{- end -}}

{{/* With cert-manager the replicas may not patch, so the token is the chart's: given, kept, or new. */}}
{{- define "patchguard.token" -}}
{{- $kept := include "patchguard.livePath" . | regexFind "[a-z0-9]{32,}$" -}}
{{- .Values.certManager.token | default $kept | default (randAlphaNum 64 | sha256sum | trunc 32) -}}
{{- end -}}
