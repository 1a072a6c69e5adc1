groups:
  - name: patchguard
    rules:
      - alert: PatchguardDown
        expr: absent(up{job="patchguard"} == 1)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No replica answers, so writes are not being judged.
      - alert: PatchguardDeniesWrites
        # A new series starts at 1, which increase() alone would miss.
        expr: |
          sum by (rule, kind, writer) (
            increase(patchguard_findings_total{action="denied"}[10m]) > 0
            or (patchguard_findings_total{action="denied"} unless patchguard_findings_total offset 10m)
          )
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.rule }} denies writes of {{ $labels.writer }} to {{ $labels.kind }}."
      - alert: PatchguardSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(patchguard_review_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One review in a hundred takes over 250 ms.
      - alert: PatchguardSkipsWrites
        expr: sum(increase(patchguard_internal_errors_total[10m])) + sum(increase(patchguard_refused_requests_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Faults or refused requests left writes unjudged.
      - alert: PatchguardDropsRecords
        expr: |
          sum(increase(patchguard_findings_dropped_total[10m]))
            + sum(increase(patchguard_events_dropped_total{reason!="rate_limited"}[10m])) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: Findings or Events are being dropped.
      - alert: PatchguardPolicyBroken
        expr: min(patchguard_policy_file_valid) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The policy file is broken. Running replicas keep the last good one, and new ones cannot start.
      - alert: PatchguardSchemasMissing
        expr: max(patchguard_schemas_missing) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: A replica lacks the schemas of some groups, so it sees fewer losses in them.
      - alert: PatchguardCertificateExpiring
        expr: min(patchguard_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The serving certificate expires within a week.
