{{/* Not empty if the mode or an override can deny or patch a write. */}}
{{- define "patchguard.acts" -}}
{{- if not .Values.dryRun -}}
  {{- range prepend ((.Values.policy).overrides | default list) (dict "mode" (include "patchguard.mode" .)) -}}
    {{- if ne (.mode | default "dry-run") "dry-run" }}true{{ end -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/*
Names a setting under which some write is repaired, if there is one. A write may take its mode from one entry and a
rule from another, so this plays the policy through for each pair of entries that one write can fit.
*/}}
{{- define "patchguard.repairs" -}}
{{- $policy := .Values.policy | default dict -}}
{{- $entries := prepend ($policy.overrides | default list) (dict "mode" (include "patchguard.mode" .) "rules" $policy.rules) -}}
{{- $found := "" -}}
{{- range $at, $asks := $entries -}}
  {{- $where := eq $at 0 | ternary "policy" (printf "policy.overrides[%d]" (sub $at 1)) -}}
  {{- $named := $asks.rules | default dict -}}
  {{- if has "repair" (append (values $named) $asks.mode) -}}
    {{- range $other := $entries -}}
      {{- if and (not $found) $other.mode (include "patchguard.overlap" (list $asks $other)) -}}
        {{- $mode := "" -}}
        {{- $rules := dict -}}
        {{- range $entries -}}
          {{- if include "patchguard.covers" (list . $asks $other) -}}
            {{- $mode = .mode | default $mode -}}
            {{- range $rule, $setting := .rules }}{{ $_ := set $rules $rule (toString $setting) }}{{ end -}}
          {{- end -}}
        {{- end -}}
        {{- range $rule, $setting := $named -}}
          {{- if and (ne $mode "dry-run") (eq (toString $setting) "repair") (eq (get $rules $rule) "repair") -}}
            {{- $found = printf "%s.rules.%s: repair" $where $rule -}}
          {{- end -}}
        {{- end -}}
        {{- $leftToMode := lt (pick $rules "spec-clobber" "status-drop" "metadata-clobber" | len) 3 -}}
        {{- if and (eq $mode "repair") (eq (toString $asks.mode) "repair") $leftToMode -}}
          {{- $found = eq $at 0 | ternary "repair mode" (print $where ": repair mode") -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $found -}}
{{- end -}}

{{/* Not empty if one write may fit both entries. */}}
{{- define "patchguard.overlap" -}}
{{- $overlap := true -}}
{{- range $key, $patterns := pick (first .) "groups" "kinds" "namespaces" "names" "users" -}}
  {{- $shared := false -}}
  {{- range $a := $patterns -}}
    {{- range $b := get (last $) $key | default (list "*") -}}
      {{- $shared = or $shared (include "patchguard.matches" (list $a $b)) (include "patchguard.matches" (list $b $a)) -}}
      {{- if and (regexMatch "[*?]" $a) (regexMatch "[*?]" $b) -}}
        {{- /* Two wildcard patterns count as apart only if their fixed starts or ends differ. */ -}}
        {{- $starts := list (regexFind "^[^*?]*" $a) (regexFind "^[^*?]*" $b) -}}
        {{- $ends := list (regexFind "[^*?]*$" $a) (regexFind "[^*?]*$" $b) -}}
        {{- $sameStart := or (hasPrefix (first $starts) (last $starts)) (hasPrefix (last $starts) (first $starts)) -}}
        {{- $sameEnd := or (hasSuffix (first $ends) (last $ends)) (hasSuffix (last $ends) (first $ends)) -}}
        {{- $shared = or $shared (and $sameStart $sameEnd) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $overlap = and $overlap $shared -}}
{{- end -}}
{{- if $overlap }}true{{ end -}}
{{- end -}}

{{/* Not empty if the first entry fits every write that fits both of the others. */}}
{{- define "patchguard.covers" -}}
{{- $covers := true -}}
{{- range $key, $patterns := pick (first .) "groups" "kinds" "namespaces" "names" "users" -}}
  {{- $coversOne := false -}}
  {{- range $entry := rest $ -}}
    {{- $all := true -}}
    {{- range $text := get $entry $key | default (list "*") -}}
      {{- $any := false -}}
      {{- range $patterns }}{{ $any = or $any (eq . $text) (include "patchguard.matches" (list . $text)) }}{{ end -}}
      {{- $all = and $all $any -}}
    {{- end -}}
    {{- $coversOne = or $coversOne $all -}}
  {{- end -}}
  {{- $covers = and $covers $coversOne -}}
{{- end -}}
{{- if $covers }}true{{ end -}}
{{- end -}}

{{/* Not empty if the pattern matches the text. */}}
{{- define "patchguard.matches" -}}
{{- if regexMatch (printf "^%s$" (first . | regexQuoteMeta | replace "\\*" ".*" | replace "\\?" "[^*]")) (last .) }}true{{ end -}}
{{- end -}}
