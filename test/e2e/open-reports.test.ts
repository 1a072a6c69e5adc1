import { expect, inject, test } from 'vitest';
import { userOf } from '../support/actors.js';
import { chartCluster } from '../support/chart-cluster.js';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition } from '../support/definitions.js';
import { Region } from '../support/kinds.js';
import { until } from '../support/processes.js';
import { reportDefinitions } from '../support/report-definitions.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { RECORDS } from '../support/store.js';

const { kubernetes, helm } = inject('tools');
const ROOT = '/apis/openreports.io/v1alpha1';
const SOON = { timeout: 60_000, interval: 250 };

test.skipIf(!kubernetes || !helm)(
  'two replicas keep one Report a scope, from before its CRD to the end of its cases',
  { timeout: 180_000 },
  async () => {
    const cluster = await sharedCluster();
    const { cli, widget, startReplicas } = await chartCluster(cluster, helm, {
      openReports: { enabled: true },
      clusterName: 'west',
    });
    const replicas = await startReplicas(2);
    const reports = async () => {
      const lists = await Promise.all(
        ['reports', 'clusterreports'].map((plural) => cluster.call('GET', `${ROOT}/${plural}`)),
      );
      return Object.fromEntries(
        lists.flatMap(({ body }) => body.items ?? []).map((item) => [item.metadata.namespace ?? 'cluster', item]),
      );
    };
    const summaries = async () =>
      Object.entries(await reports()).map(([scope, { summary }]) => `${scope} ${summary.fail} ${summary.warn}`);

    for (const name of ['blue', 'red']) await cluster.createNamespace(name);
    const [blue, red, region] = [await widget('blue'), await widget('red'), await widget('', Region)];
    for (const object of [blue, red, region]) succeeded(await object.drop('faulty', 'backup'));
    succeeded(await red.drop('healthy', 'request'));
    await until(() => replicas[0].stderr.includes('the Reports are not kept: a CRD of openreports.io'), replicas[0]);
    expect((await replicas[0].probe('/readyz')).status).toBe(200);

    for (const definition of reportDefinitions()) await applyDefinition(cluster, definition);
    await expect.poll(summaries, SOON).toEqual(['blue 1 0', 'red 1 1', 'cluster 1 0']);
    const first = await reports();
    expect(first.blue.results).toEqual([
      {
        ...{ source: 'patchguard', policy: 'spec-clobber', rule: userOf('faulty'), category: 'Widget.example.com' },
        ...{ result: 'fail', severity: 'high', timestamp: { seconds: expect.any(Number), nanos: 0 } },
        message: expect.stringContaining('spec.backup (set by kubectl-create). 1 write to 1 object in west,'),
        resources: [
          { apiVersion: 'example.com/v1', kind: 'Widget', namespace: 'blue', name: blue.name, uid: expect.any(String) },
        ],
        properties: {
          resultID: expect.any(String),
          case: expect.any(String),
          objects: '1',
          examples: `Widget blue/${blue.name}`,
          writes: '1',
        },
      },
    ]);
    expect(JSON.stringify(first)).not.toMatch(/nightly|hunter2|resize/);
    expect(JSON.stringify(first.blue)).not.toContain(red.name);

    await cli('allow', first.blue.results[0].properties.case, '--apply');
    await expect.poll(summaries, SOON).toEqual(['red 0 1', 'cluster 1 0']);
    expect((await reports()).cluster.metadata.resourceVersion).toBe(first.cluster.metadata.resourceVersion);
    succeeded(await cluster.call('DELETE', RECORDS));
    await expect.poll(summaries, SOON).toEqual([]);
    for (const replica of replicas) expect(await replica.metric('patchguard_report_writes_total', 'failed')).toBe(0);
  },
);
