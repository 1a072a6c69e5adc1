import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { parse } from 'yaml';
import { installManifest } from '../../scripts/install-manifest.js';
import { objectsOf } from '../support/chart-install.js';
import { ROOT, run, scratchFile } from '../support/processes.js';

const { helm, promtool } = inject('tools');
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const { rules } = parse(read('deploy/chart/files/alerts.yaml')).groups[0];

const MINUTES = 150;
/** A sample a minute. Where `valueAt` gives nothing, the series goes stale as it does in a real scrape. */
function series(name, valueAt) {
  const values = Array.from({ length: MINUTES }, (_, minute) => valueAt(minute));
  const absent = (minute) => (values[minute - 1] === undefined ? '_' : 'stale');
  return { series: name, values: values.map((value, minute) => value ?? absent(minute)).join(' ') };
}
const within = (minute, [from, to] = [0, 0]) => minute >= from && minute < to;
const every = (step, from, to) => Array.from({ length: (to - from) / step + 1 }, (_, turn) => from + turn * step);

/** One replica's series for findings at the given minutes. */
function found(labels, minutes, { instance = 'a', writer = 'w', gap = undefined, restart = MINUTES } = {}) {
  const all = `${labels},kind="Machine",namespace="prod",writer="${writer}",instance="${instance}"`;
  return series(`patchguard_last_finding_timestamp_seconds{${all}}`, (minute) => {
    const last = minutes.findLast((at) => at <= minute && (minute < restart || at >= restart));
    return last === undefined || within(minute, gap) ? undefined : Math.round(last * 60);
  });
}
const onTwoReplicas = (labels, minutes, writers = ['w', 'w']) =>
  writers.map((writer, side) =>
    found(
      labels,
      minutes.filter((_, turn) => turn % 2 === side),
      { instance: `${side}`, writer },
    ),
  );
const loss = (action, severity = 'error') => `rule="spec-clobber",severity="${severity}",action="${action}"`;
const warning = (rule, action = 'logged') => `rule="${rule}",severity="warning",action="${action}"`;
const [LOST, DENIED, REPAIRED] = ['logged', 'denied', 'repaired'].map((action) => loss(action));
const [LOOP, FIGHT] = ['write-loop', 'field-fight'].map((rule) => warning(rule));

/** The minutes of controller-runtime's tries, from minute 10: it waits 5 ms, doubling up to 1,000 s. */
function backOff(tries) {
  const minutes = [10];
  while (minutes.length < tries) minutes.push(minutes.at(-1) + Math.min(0.005 * 2 ** (minutes.length - 1), 1000) / 60);
  return minutes;
}

const during = (name, span, value = 1, otherwise = 0) =>
  series(name, (minute) => (within(minute, span) ? value : otherwise));
const grows = (name, [from, to], step = 1) =>
  series(name, (minute) => step * Math.max(Math.min(minute, to) - from + 1, 0));
const ready = (instance, unready) => during(`patchguard_ready{instance="${instance}"}`, unready, 0, 1);
const failsOpen = (name, from, gap?) => [
  series(`apiserver_admission_webhook_fail_open_count{job="api",instance="a",name="${name}"}`, (minute) =>
    minute < from || within(minute, gap) ? undefined : 1,
  ),
  during('up{job="api",instance="a"}', gap, 0, 1),
];
const reviews = (fast) =>
  Object.entries({ 0.1: fast, 0.25: fast, 1: 100, '+Inf': 100 }).map(([le, step]) =>
    grows(`patchguard_review_duration_seconds_bucket{le="${le}"}`, [0, MINUTES], step),
  );
const flat = (name, value = 0) => series(name, () => value);

/** For each alert: a story, its series, and the minutes from which and until which it fires. */
const STORIES = {
  DataLost: [
    ['the first loss', [found(LOST, [10])], [10, 40]],
    ['a loss before the first scrape', [found(LOST, [10], { gap: [0, 12] })], [12, 40]],
    ['a loss, then a restart', [found(LOST, [10], { restart: 15 })], [10, 40]],
    ['a loss, a restart and a loss', [found(LOST, [10, 60], { restart: 60 })], [10, 40], [60, 90]],
    ['an old loss and a gap', [found(LOST, [10], { gap: [50, 120] })], [10, 40]],
    ['an old loss and a new Prometheus', [found(LOST, [10], { gap: [0, 60] })]],
    ['no error that landed', [DENIED, REPAIRED, loss('logged', 'warning')].map((labels) => found(labels, [10]))],
    ['an error that is no loss', [found('rule="stale-write",severity="error",action="logged"', [10])]],
  ],
  DeniesWrites: [
    ['the first denial', [found(DENIED, [10])], [10, 30]],
    ['a back-off', onTwoReplicas(DENIED, backOff(30)), [10, MINUTES]],
    ['repairs', [found(REPAIRED, [10])]],
  ],
  ControllerStuck: [
    ['a whole back-off', [found(DENIED, backOff(30))], [50, MINUTES]],
    ['a whole back-off on two replicas', onTwoReplicas(DENIED, backOff(30)), [50, MINUTES]],
    ['a whole back-off and a restart', [found(DENIED, backOff(30), { restart: 35 })], [50, MINUTES]],
    ['a controller that gets through after 11 minutes', onTwoReplicas(DENIED, backOff(18))],
  ],
  RepairRecurs: [
    ['a repair at each resync', onTwoReplicas(REPAIRED, every(10, 10, 70)), [55, 100]],
    ['one sweep', [found(REPAIRED, every(1, 10, 20))]],
    ['no-ops', [found(warning('timestamp-only', 'repaired'), every(1, 10, 100))]],
  ],
  WriteLoop: [
    ['a loop', onTwoReplicas(LOOP, every(1, 10, 40)), [20, 45]],
    ['a flurry', [found(LOOP, every(1, 10, 13))]],
  ],
  FieldFight: [
    ['a fight', onTwoReplicas(FIGHT, every(1, 10, 40), ['gitops', 'scaler']), [20, 45]],
    ['a flurry', [found(FIGHT, every(1, 10, 13))]],
  ],
  NotReady: [
    ['both unready', [ready('a', [10, 30]), ready('b', [10, 40])], [15, 30]],
    ['one unready, and both for a moment', [ready('a', [10, 100]), ready('b', [20, 23])]],
  ],
  FailsOpen: [
    ['the first call', failsOpen('validate.patchguard.io', 20), [20, 30]],
    ['an old count and a gap', failsOpen('mutate.patchguard.io', 0, [30, 60])],
    ["another's webhook", failsOpen('validate.example.com', 20)],
  ],
  Down: [
    ['an outage', [during('up{job="patchguard"}', [10, 30], 0, 1)], [15, 30]],
    ['a restart', [during('up{job="patchguard"}', [10, 12], 0, 1)]],
  ],
  Slow: [
    ['slow reviews', reviews(90), [11, MINUTES]],
    ['fast reviews', reviews(100)],
  ],
  SkipsWrites: [
    [
      'a fault',
      [grows('patchguard_internal_errors_total', [20, 20]), flat('patchguard_refused_requests_total')],
      [20, 30],
    ],
    ['old faults', [flat('patchguard_internal_errors_total', 3), flat('patchguard_refused_requests_total')]],
  ],
  UnverifiedReviews: [
    ['one review', [grows('patchguard_unverified_reviews_total', [20, 20])], [20, 30]],
    ['old ones', [flat('patchguard_unverified_reviews_total', 3)]],
  ],
  DropsRecords: [
    ['a stalled reader', [grows('patchguard_findings_dropped_total{output="stdout"}', [20, MINUTES])], [35, MINUTES]],
    [
      'a store that refuses',
      [
        grows('patchguard_store_dropped_total{reason="refused"}', [20, MINUTES]),
        flat('patchguard_events_dropped_total{reason="refused"}'),
      ],
      [35, MINUTES],
    ],
    ['a store out of reach', [grows('patchguard_store_retries_total', [20, MINUTES])], [35, MINUTES]],
    ['one drop', [grows('patchguard_findings_dropped_total', [20, 20]), flat('patchguard_events_dropped_total')]],
  ],
  PolicyBroken: [
    ['a broken file', [during('patchguard_policy_file_valid', [10, 30], 0, 1)], [15, 30]],
    ['a quick fix', [during('patchguard_policy_file_valid', [10, 12], 0, 1)]],
  ],
  DecisionBroken: [
    ['a typo', [during('patchguard_decisions{state="broken"}', [10, 30])], [15, 30]],
    ['expired ones', [flat('patchguard_decisions{state="expired"}', 3), flat('patchguard_decisions{state="broken"}')]],
  ],
  DecisionsUnread: [
    ['no RBAC', [during('patchguard_decisions_read', [0, 30], 0, 1)], [5, 30]],
    ['a start', [during('patchguard_decisions_read', [0, 2], 0, 1)]],
  ],
  SchemasMissing: [
    ['a group that never loads', [during('patchguard_schemas_missing', [0, 60])], [15, 60]],
    ['a start', [during('patchguard_schemas_missing', [0, 2])]],
  ],
  CertificateExpiring: [
    ['a day left', [flat('patchguard_certificate_expiry_timestamp_seconds', 86_400)], [60, MINUTES]],
    ['a month left', [flat('patchguard_certificate_expiry_timestamp_seconds', 30 * 86_400)]],
  ],
};

test.each(rules)('$alert has a next command, a place in the docs, and a story with a silent twin', (rule) => {
  expect(rule.annotations.description).toMatch(/^Run: (patchguard|kubectl) /);
  expect(read('docs/alerts.md')).toContain(`\`${rule.alert}\``);
  const fires = STORIES[rule.alert.replace('Patchguard', '')].map((story) => story.length > 2);
  expect(new Set(fires).size).toBe(2);
});

test.skipIf(!promtool).each(Object.entries(STORIES))('Patchguard%s fires when it should', async (alert, stories) => {
  const expr = `count(ALERTS{alertname="Patchguard${alert}",alertstate="firing"})`;
  const tests = stories.map(([name, input_series, ...spans]) => ({
    name,
    interval: '1m',
    input_series,
    promql_expr_test: every(1, 0, MINUTES - 1)
      // Prometheus 2 and 3 differ on whether a window holds its first instant.
      .filter((minute) => !spans.some(([, end]) => minute === end || minute === end - 1))
      .map((minute) => ({
        expr,
        eval_time: `${minute}m`,
        exp_samples: spans.some((span) => within(minute, span)) ? [{ labels: '{}', value: 1 }] : [],
      })),
  }));
  const group = { name: alert, rules: rules.filter((rule) => rule.alert === `Patchguard${alert}`) };
  const rule_files = [scratchFile('rules.json', JSON.stringify({ groups: [group] }))];
  const file = scratchFile('alerts.test.json', JSON.stringify({ rule_files, tests }));
  const { code, stdout, stderr } = await run(promtool, ['test', 'rules', file]);
  expect(code, (stdout + stderr).slice(0, 1500)).toBe(0);
});

describe.skipIf(!helm)('the chart', () => {
  const dashboards = (manifest) => objectsOf(manifest).filter(({ metadata }) => metadata.labels?.grafana_dashboard);

  test("ships the dashboard, and keeps the object's namespace", () => {
    const on = { enabled: true };
    const manifest = installManifest(helm, { dashboard: { ...on, labels: { team: 'a' } }, serviceMonitor: on });
    expect(dashboards(manifest)).toMatchObject([
      {
        kind: 'ConfigMap',
        metadata: { labels: { grafana_dashboard: '1', team: 'a' } },
        data: { 'patchguard.json': read('deploy/chart/files/dashboard.json') },
      },
    ]);
    const monitor = objectsOf(manifest).find(({ kind }) => kind === 'ServiceMonitor');
    expect(monitor.spec.endpoints).toMatchObject([{ honorLabels: true }]);
  });

  test("names the release's own namespace in the alerts' commands", async () => {
    const args = [
      'template',
      join(ROOT, 'deploy/chart'),
      '-n',
      'guard',
      '--kube-version=1.30.0',
      '--set=alerts.enabled=true',
    ];
    const { spec } = objectsOf((await run(helm, args)).stdout).find(({ kind }) => kind === 'PrometheusRule');
    const text = spec.groups[0].rules.map(({ annotations }) => annotations.description).join('\n');
    expect(text).toMatch(/patchguard cases --store guard --all.*kubectl logs -n guard /s);
    expect(text).not.toContain('patchguard-system');
  });
});
