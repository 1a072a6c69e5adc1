# yaml-language-server: $schema=../dist/policy.schema.json
mode: dry-run
rules:
  stale-write: warn # the explanation travels with the 409
protect:
  - groups: [example.com]
    kinds: [Widget]
    paths: [spec.source]
allow:
  - users: ["system:serviceaccount:queue-system:*"]
    paths: ["metadata.labels.*"]
    reason: resets labels by design
overrides:
  - namespaces: ["staging-*"]
    mode: enforce
