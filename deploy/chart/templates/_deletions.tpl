{{/* DELETE and CREATE of the guarded kinds, and DELETE of CRDs. A subresource has neither. */}}
{{- define "patchguard.deletionRules" -}}
{{- $webhook := .Values.webhook -}}
{{- $rules := list -}}
{{- with concat $webhook.groups $webhook.extraGroups | uniq -}}
{{- $rules = list (dict "apiGroups" (has "*" . | ternary (list "*") .) "resources" (list "*")) -}}
{{- end -}}
{{- range concat $rules $webhook.extraRules -}}
{{- $resources := list -}}
{{- range .resources -}}
{{- if eq . "*/*" }}{{ $resources = list "*" }}{{ else if not (contains "/" .) }}{{ $resources = append $resources . }}{{ end -}}
{{- end -}}
{{- if $resources -}}
- operations: [CREATE, DELETE]
  apiGroups: {{ toJson .apiGroups }}
  apiVersions: ["*"]
  resources: {{ toJson $resources }}
{{ end -}}
{{- end -}}
- operations: [DELETE]
  apiGroups: [apiextensions.k8s.io]
  apiVersions: ["*"]
  resources: [customresourcedefinitions]
{{- end -}}

{{/* A CRD is named PLURAL.GROUP, so its name tells whether its kind is guarded. */}}
{{- define "patchguard.deletionConditions" -}}
{{- $webhook := .Values.webhook -}}
{{- $names := list -}}
{{- range append $webhook.extraRules (dict "apiGroups" (concat $webhook.groups $webhook.extraGroups) "resources" (list "*")) -}}
{{- $rule := . -}}
{{- range $group := .apiGroups -}}
{{- range $rule.resources -}}
{{- $names = append $names (print (trimSuffix "/*" .) "." $group) -}}
{{- end -}}
{{- end -}}
{{- end -}}
- name: not-passing-things
  expression: >-
    request.operation == "UPDATE" || !(
    request.resource.group in ["authentication.k8s.io", "authorization.k8s.io", "events.k8s.io"] ||
    request.resource.group == "" && request.resource.resource in ["bindings", "events"] ||
    request.resource.group == "" && request.resource.resource == "pods" && request.operation == "CREATE")
- name: crds-of-guarded-kinds
  expression: >-
    request.operation != "DELETE" || request.resource.group != "apiextensions.k8s.io" ||
    {{ $names | uniq | toJson }}.exists(name, name in [
    string(oldObject.metadata.name), "*." + string(oldObject.spec.group), string(oldObject.spec.names.plural) + ".*", "*.*",
    "*.apiextensions.k8s.io", "customresourcedefinitions.apiextensions.k8s.io"])
{{- end -}}
