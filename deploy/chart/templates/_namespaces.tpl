{{/* Takes the root and Mutating or Validating. A selector's terms must all hold, so the user's can only narrow it. */}}
{{- define "patchguard.namespaceSelector" -}}
{{- $root := first . -}}
{{- $webhook := $root.Values.webhook -}}
{{- $excluded := concat (list "kube-system" "kube-node-lease" $root.Release.Namespace) $webhook.excludedNamespaces | uniq -}}
{{- $selector := deepCopy ($webhook.namespaceSelector | default dict) -}}
{{- $terms := list (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" $excluded) -}}
{{- $terms = append $terms (dict "key" "patchguard.io/ignore" "operator" "NotIn" "values" (list "true")) -}}
{{- $terms = concat $terms ($selector.matchExpressions | default list) -}}

{{- /* Where AKS has already added its terms, it owns the field, and only the same value applies without a conflict. */ -}}
{{- $live := lookup "admissionregistration.k8s.io/v1" (print (last .) "WebhookConfiguration") "" (include "patchguard.webhookName" $root) -}}
{{- range ($live.metadata).managedFields -}}
  {{- if and (eq (.manager | default "") "admissionsenforcer") $live.webhooks -}}
    {{- $liveTerms := (first $live.webhooks).namespaceSelector.matchExpressions | default list -}}
    {{- $others := list -}}
    {{- range $liveTerms -}}
      {{- if or (has . $terms) (not (has .key (list "control-plane" "kubernetes.azure.com/managedby"))) -}}
        {{- $others = append $others . -}}
      {{- end -}}
    {{- end -}}
    {{- if deepEqual $others $terms }}{{ $terms = $liveTerms }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- set $selector "matchExpressions" $terms | toYaml -}}
{{- end -}}
