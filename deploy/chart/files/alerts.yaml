# docs/alerts.md takes each of these to its fix.
# An alert on findings holds for a window after the latest one. So a `for` that is longer than the window asks that
# findings go on for the difference, on any replica, with no pause as long as the window.
groups:
  - name: patchguard
    rules:
      - alert: PatchguardDown
        expr: absent(up{job="patchguard"} == 1)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No replica answers, so writes are not being judged.
          description: "Run: kubectl describe pods -A -l app.kubernetes.io/name=patchguard"
      - alert: PatchguardDataLost
        expr: |
          time() - max by (namespace, rule, kind, writer) (max_over_time(
            patchguard_last_finding_timestamp_seconds{severity="error", action="logged", rule=~"spec-clobber|status-drop|metadata-clobber|overwrite|deletion"}[30m]
          )) < 30 * 60
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.writer }} removed data from {{ $labels.kind }}{{ with $labels.namespace }} in {{ . }}{{ end }}, and was not stopped."
          description: &findings >-
            Run: patchguard cases --all --rule {{ $labels.rule }}
            {{- if and $labels.namespace (ne $labels.namespace "other") }} --namespace {{ $labels.namespace }}{{ end }}
            {{- if and $labels.writer (ne $labels.writer "other") }} --user '{{ $labels.writer }}'{{ end }} --since 1h
      - alert: PatchguardDeniesWrites
        # The window outlasts controller-runtime's longest back-off, 1,000 s.
        expr: |
          time() - max by (namespace, rule, kind, writer) (max_over_time(
            patchguard_last_finding_timestamp_seconds{action="denied", severity!="info"}[20m]
          )) < 20 * 60
        labels: { severity: warning }
        annotations:
          summary: "Writes of {{ $labels.writer }} to {{ $labels.kind }} are denied, with a {{ $labels.rule }} finding."
          description: *findings
      - alert: PatchguardControllerStuck
        # The back-off takes 22 minutes to reach its longest.
        expr: |
          time() - max by (namespace, rule, kind, writer) (max_over_time(
            patchguard_last_finding_timestamp_seconds{action="denied", severity!="info"}[20m]
          )) < 20 * 60
        for: 40m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.writer }} stays denied on {{ $labels.kind }}{{ with $labels.namespace }} in {{ . }}{{ end }}."
          description: *findings
      - alert: PatchguardRepairRecurs
        expr: |
          time() - max by (namespace, rule, kind, writer) (max_over_time(
            patchguard_last_finding_timestamp_seconds{action="repaired", rule=~"spec-clobber|status-drop|metadata-clobber|overwrite|deletion"}[30m]
          )) < 30 * 60
        for: 45m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.writer }} keeps removing data from {{ $labels.kind }}{{ with $labels.namespace }} in {{ . }}{{ end }}, and patchguard keeps putting it back."
          description: *findings
      - alert: PatchguardWriteLoop
        expr: |
          time() - max by (namespace, rule, kind, writer) (max_over_time(
            patchguard_last_finding_timestamp_seconds{rule="write-loop"}[5m]
          )) < 5 * 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.writer }} keeps rewriting {{ $labels.kind }}{{ with $labels.namespace }} in {{ . }}{{ end }} to no effect."
          description: *findings
      - alert: PatchguardFieldFight
        # Either side may be the one that is reported, so the writer is left out.
        expr: |
          time() - max by (namespace, rule, kind) (max_over_time(
            patchguard_last_finding_timestamp_seconds{rule="field-fight"}[5m]
          )) < 5 * 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Two writers keep undoing each other on {{ $labels.kind }}{{ with $labels.namespace }} in {{ . }}{{ end }}."
          description: *findings
      - alert: PatchguardNotReady
        # An unready replica is still scraped, so `up` cannot tell.
        expr: max(patchguard_ready) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "No replica is ready, so writes are not being judged."
          description: "Run: kubectl describe pods -A -l app.kubernetes.io/name=patchguard"
      - alert: PatchguardFailsOpen
        # A new series starts at 1, which increase() misses. It is new only if an earlier scrape worked and lacked it.
        expr: |
          sum by (name) (
            increase(apiserver_admission_webhook_fail_open_count{name=~"(mutate|validate).patchguard.io"}[10m]) > 0
            or (
              apiserver_admission_webhook_fail_open_count{name=~"(mutate|validate).patchguard.io"}
              unless apiserver_admission_webhook_fail_open_count offset 10m
              and on (job, instance) up offset 10m == 1
            )
          )
        labels: { severity: warning }
        annotations:
          summary: "The API server could not call {{ $labels.name }}, and let writes through unjudged."
          description: "Run: kubectl describe pods -A -l app.kubernetes.io/name=patchguard"
      - alert: PatchguardSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(patchguard_review_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One review in a hundred takes over 250 ms.
          description: "Run: kubectl top pods -A -l app.kubernetes.io/name=patchguard"
      - alert: PatchguardSkipsWrites
        expr: sum(increase(patchguard_internal_errors_total[10m])) + sum(increase(patchguard_refused_requests_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Faults or refused requests left writes unjudged.
          description: "Run: kubectl logs -n patchguard-system -l app.kubernetes.io/name=patchguard --tail=200"
      - alert: PatchguardUnverifiedReviews
        expr: sum(increase(patchguard_unverified_reviews_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Reviews came without the hooks' token, and their findings were not recorded.
          description: "Run: patchguard doctor"
      - alert: PatchguardDropsRecords
        expr: |
          sum(increase(patchguard_findings_dropped_total[10m])) > 0
            or sum(increase(patchguard_store_dropped_total[10m])) > 0
            or sum(increase(patchguard_store_retries_total[10m])) > 0
            or sum(increase(patchguard_events_dropped_total{reason!="rate_limited"}[10m])) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: Findings or Events are being dropped, or findings cannot reach the store.
          description: "Run: kubectl logs -n patchguard-system -l app.kubernetes.io/name=patchguard --tail=200"
      - alert: PatchguardPolicyBroken
        expr: min(patchguard_policy_file_valid) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The policy file is broken. Running replicas keep the last good one, and new ones cannot start.
          description: "Run: patchguard policy --policy FILE"
      - alert: PatchguardDecisionBroken
        expr: max(patchguard_decisions{state="broken"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A Policy object is broken, and has no effect. The others hold.
          description: "Run: patchguard doctor"
      - alert: PatchguardDecisionsUnread
        expr: min(patchguard_decisions_read) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica cannot read the decisions, and blocks nothing until it has.
          description: "Run: patchguard doctor"
      - alert: PatchguardSchemasMissing
        expr: max(patchguard_schemas_missing) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: A replica lacks the schemas of some groups, so it sees fewer losses in them.
          description: "Run: kubectl logs -n patchguard-system -l app.kubernetes.io/name=patchguard --tail=200"
      - alert: PatchguardCertificateExpiring
        expr: min(patchguard_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The serving certificate expires within a week.
          description: "Run: kubectl logs -n patchguard-system -l app.kubernetes.io/name=patchguard --tail=200"
