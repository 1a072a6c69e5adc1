import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, times, userOf } from '../support/actors.js';
import { succeeded } from '../support/control-plane.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { Region, Widget } from '../support/kinds.js';
import { condition } from '../support/objects.js';
import { freePort, launch, ROOT, scratchFile, scratchFolder, until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes, prometheus } = inject('tools');
const FILES = join(ROOT, 'deploy/chart/files');
const policy = `protect: [{ namespaces: [repaired], paths: [spec.network] }]
overrides:
  - { namespaces: [enforced], mode: enforce }
  - { namespaces: [repaired], mode: repair }`;

/** Scrapes the API server, and the guard as Prometheus Operator would under the chart's ServiceMonitor. */
async function startPrometheus(cluster, guard) {
  const { clusters, users } = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
  const target = new URL((await guard.probe('/healthz')).url).host;
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [join(FILES, 'alerts.yaml')],
    scrape_configs: [
      {
        job_name: 'patchguard',
        honor_labels: true,
        static_configs: [{ targets: [target], labels: { namespace: 'patchguard-system' } }],
      },
      {
        job_name: 'apiserver',
        scrape_interval: '3s',
        scheme: 'https',
        authorization: { credentials: users[0].user.token },
        tls_config: { ca_file: clusters[0].cluster['certificate-authority'] },
        static_configs: [{ targets: [`127.0.0.1:${cluster.port}`] }],
        metric_relabel_configs: [{ source_labels: ['__name__'], regex: '.*_fail_open_.*', action: 'keep' }],
      },
    ],
  };
  const address = `127.0.0.1:${await freePort()}`;
  const running = launch(prometheus, [
    `--config.file=${scratchFile('prometheus.json', JSON.stringify(config))}`,
    `--storage.tsdb.path=${scratchFolder()}`,
    `--web.listen-address=${address}`,
  ]);
  const api = async (path) => {
    const { data, error } = await (await fetch(`http://${address}/api/v1/${path}`)).json();
    if (error) throw new Error(error);
    return data;
  };
  const query = async (query) => (await api(`query?${new URLSearchParams({ query })}`)).result;
  await until(async () => (await query('patchguard_ready == 1')).length, running);
  return { api, query };
}

describe.skipIf(!kubernetes || !prometheus)('a real Prometheus that scrapes the guard', () => {
  let cluster, guard, server;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const selector = 'request.kind.kind in ["Widget", "Region", "ConfigMap"]';
    ({ guard } = await guardedNamespace(cluster, 'prod', { policy, selector, args: ['--shutdown-delay=60'] }));
    await Promise.all(['enforced', 'repaired', 'leaving'].map((name) => cluster.createNamespace(name)));
    server = await startPrometheus(cluster, guard);
  });

  async function created(namespace, kind = Widget) {
    const object = objectIn(cluster, namespace, kind);
    await object.controller('creator').create({ spec: { size: 1, zone: 'a', network: { vpc: 'main' } } });
    return object;
  }
  const clobber = (object) => object.controller('addon').merge({ spec: { size: 2, network: null } });
  const alerts = async () => (await server.api('alerts')).alerts;
  const states = async () =>
    (await alerts()).map(({ labels, state }) => `${labels.alertname} ${labels.namespace ?? '-'} ${state}`).sort();

  // Prometheus keeps what it has seen, so this is one story.
  test('follows it from health through each trouble to its end', { timeout: 180_000 }, async () => {
    await expect.poll(states).toEqual([]);
    for (const step of [firstFindings, terminatingNamespace, failingOpen, dashboardHasData, unready]) await step();
  });

  /** It alerts on the first loss and denial, in the object's namespace, and starts the clock on the rest. */
  async function firstFindings() {
    for (const namespace of ['prod', 'enforced', 'repaired']) await clobber(await created(namespace));
    await clobber(await created('', Region));
    const widget = await created('prod');
    await times(16, (turn) =>
      widget.controller('looper').merge({ status: { conditions: [condition('Ready', 'True', turn)] } }, '/status'),
    );
    await times(10, (turn) =>
      widget.controller(turn % 2 ? 'gitops' : 'scaler').merge({ spec: { size: 5 + (turn % 2) } }),
    );
    await expect
      .poll(states)
      .toEqual([
        'PatchguardControllerStuck enforced pending',
        'PatchguardDataLost - firing',
        'PatchguardDataLost prod firing',
        'PatchguardDeniesWrites enforced firing',
        'PatchguardFieldFight prod pending',
        'PatchguardRepairRecurs repaired pending',
        'PatchguardWriteLoop prod pending',
      ]);
    expect((await alerts()).map(({ annotations }) => annotations.description)).toEqual(
      expect.arrayContaining([
        `Run: patchguard cases --all --rule spec-clobber --namespace prod --user '${userOf('addon')}' --since 1h`,
        `Run: patchguard cases --all --rule spec-clobber --user '${userOf('addon')}' --since 1h`,
        'Run: patchguard cases --all --rule field-fight --namespace prod --since 1h',
      ]),
    );
  }

  /** It counts no drop for an Event that a terminating namespace refuses. */
  async function terminatingNamespace() {
    const widget = await created('leaving');
    succeeded(await cluster.call('DELETE', '/api/v1/namespaces/leaving'));
    await until(async () => {
      const { code } = await cluster.call('POST', '/api/v1/namespaces/leaving/configmaps', {
        metadata: { generateName: 'a' },
      });
      return code === 403;
    });
    await clobber(widget);
    // Events are sent in order, so the refusal has come once a later one is there.
    const later = await created('prod');
    await clobber(later);
    await expect.poll(() => cluster.events('prod', later.name)).toHaveLength(1);
    expect(guard.findings().map(({ object }) => object.name)).toContain(widget.name);
    expect(await cluster.events('leaving', widget.name)).toEqual([]);
    expect(await guard.metric('patchguard_events_dropped_total')).toBe(0);
    expect(guard.stderr).not.toContain('Events were dropped');
  }

  /** It alerts on calls that fail open. */
  async function failingOpen() {
    const widget = await created('prod');
    const patch = [
      { op: 'replace', path: '/webhooks/0/failurePolicy', value: 'Ignore' },
      { op: 'remove', path: '/webhooks/0/clientConfig/caBundle' },
    ];
    for (const hook of ['mutating', 'validating']) {
      const path = `/apis/admissionregistration.k8s.io/v1/${hook}webhookconfigurations/prod`;
      succeeded(await cluster.call('PATCH', path, patch, { 'content-type': 'application/json-patch+json' }));
    }
    let size = 1;
    const firingFor = async () => {
      await widget.controller('creator').merge({ spec: { size: ++size } });
      const firing = await server.query('ALERTS{alertname="PatchguardFailsOpen",alertstate="firing"}');
      return firing.map(({ metric }) => metric.name).sort();
    };
    await expect.poll(firingFor, { interval: 500 }).toEqual(['mutate.patchguard.io', 'validate.patchguard.io']);
  }

  /** It has data for every query of the dashboard. */
  async function dashboardHasData() {
    const { panels, templating } = JSON.parse(readFileSync(join(FILES, 'dashboard.json'), 'utf8'));
    const variables = { namespace: '.*', __range: '1h', __range_s: '3600', __rate_interval: '5m' };
    for (const { expr } of panels.flatMap(({ targets }) => targets)) {
      // The fallback would hide a query that matches nothing.
      const query = expr.replace(/\$(\w+)/g, (_all, name) => variables[name]).replace(' or vector(0)', '');
      const result = await server.query(query);
      expect(
        result.filter(({ value }) => value[1] !== 'NaN'),
        query,
      ).not.toEqual([]);
    }
    const [, metric, label] = templating.list.at(-1).query.match(/^label_values\((\w+), (\w+)\)$/);
    expect(await server.api(`label/${label}/values?match[]=${metric}`)).toContain('prod');
  }

  /** It notices a replica that is scraped but not ready. */
  async function unready() {
    guard.stop();
    await expect.poll(states).toContain('PatchguardNotReady - pending');
  }
});
