{{/* Not empty if the mode or an override can deny or patch a write. */}}
{{- define "patchguard.acts" -}}
{{- if not .Values.dryRun -}}
  {{- range prepend ((.Values.policy).overrides | default list) (dict "mode" (include "patchguard.mode" .)) -}}
    {{- if ne (.mode | default "dry-run") "dry-run" }}true{{ end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* Names a setting that asks for repair, if there is one. Which writes it reaches is for the program to say. */}}
{{- define "patchguard.repairs" -}}
{{- $policy := .Values.policy | default dict -}}
{{- $found := list -}}
{{- range $at, $entry := prepend ($policy.overrides | default list) (dict "mode" (include "patchguard.mode" .) "rules" $policy.rules) -}}
  {{- $where := eq $at 0 | ternary "policy" (printf "policy.overrides[%d]" (sub $at 1)) -}}
  {{- if eq (toString $entry.mode) "repair" -}}
    {{- $found = append $found (eq $at 0 | ternary "repair mode" (print $where ": repair mode")) -}}
  {{- end -}}
  {{- range $rule, $setting := $entry.rules -}}
    {{- if eq (toString $setting) "repair" }}{{ $found = append $found (printf "%s.rules.%s: repair" $where $rule) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- first $found | default "" -}}
{{- end -}}
