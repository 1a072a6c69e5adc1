import { existsSync } from 'node:fs';
import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { installManifest } from '../../scripts/install-manifest.js';
import { objectIn, times } from '../support/actors.js';
import { startBalancer } from '../support/balancer.js';
import { install, steadyWrites } from '../support/chart-install.js';
import { succeeded } from '../support/control-plane.js';
import { Machine } from '../support/kinds.js';
import { until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes, helm } = inject('tools');
const FLOW_CONTROL = '/apis/flowcontrol.apiserver.k8s.io/v1';

describe.skipIf(!kubernetes || !helm)('verdicts stay the same, and drops are counted,', () => {
  let cluster, installed, replicas, wayToApiServer;
  const fullDisk = existsSync('/dev/full') ? ['--audit-log=/dev/full'] : [];

  async function clobber() {
    const machine = objectIn(cluster, 'default', Machine);
    await machine.person().create({ spec: { clusterName: 'lab', providerID: 'a://1' } });
    return (await machine.controller('careless').merge({ spec: { providerID: null } })).code;
  }

  beforeAll(async () => {
    cluster = await sharedCluster();
    const webhook = { failurePolicy: 'Fail', timeoutSeconds: 10, extraGroups: ['coordination.k8s.io'] };
    installed = await install(cluster, installManifest(helm, { mode: 'enforce', webhook }));
    wayToApiServer = Object.assign(await startBalancer(), { ports: [cluster.port] });
    await startReplicas();
  });

  async function startReplicas() {
    installed.balancer.cut();
    const options = { args: fullDisk, server: `https://127.0.0.1:${wayToApiServer.port}` };
    replicas = await Promise.all([installed.startReplica(options), installed.startReplica(options)]);
    await until(async () => (await clobber()) === 403);
  }

  async function expectDrops(metric, label) {
    const dropped = async () => (await replicas[0].metric(metric, label)) + (await replicas[1].metric(metric, label));
    const before = await dropped();
    const writes = await steadyWrites([1, 2].map(() => objectIn(cluster, 'default', Machine)));
    const verdicts = new Set();
    await expect
      .poll(async () => verdicts.add(await clobber()) && dropped(), { interval: 500, timeout: 40_000 })
      .toBeGreaterThan(before);
    verdicts.add(await clobber());
    await writes.more(20);
    expect([[...verdicts], await writes.stop()]).toEqual([[403], []]);
    expect((await replicas[0].probe('/readyz')).status).toBe(200);
  }

  test.skipIf(fullDisk.length === 0)("while the audit file's disk is full", () =>
    expectDrops('patchguard_findings_dropped_total', 'file'),
  );

  test('while Events are throttled', async () => {
    // A priority level that runs one request at a time and rejects the rest, and a request that never ends.
    const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
    succeeded(
      await cluster.call('POST', `${FLOW_CONTROL}/prioritylevelconfigurations`, {
        metadata: { name: 'none' },
        spec: { type: 'Limited', limited },
      }),
    );
    const rule = {
      subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace: 'patchguard-system', name: 'patchguard' } }],
      resourceRules: [{ verbs: ['*'], apiGroups: ['events.k8s.io'], resources: ['*'], namespaces: ['*'] }],
    };
    const spec = { priorityLevelConfiguration: { name: 'none' }, matchingPrecedence: 2, rules: [rule] };
    succeeded(await cluster.call('POST', `${FLOW_CONTROL}/flowschemas`, { metadata: { name: 'throttle' }, spec }));
    await until(async () => (await cluster.call('GET', `${FLOW_CONTROL}/flowschemas/throttle`)).body.status.conditions);
    const headers = { authorization: `Bearer ${installed.token}`, 'content-type': 'application/json' };
    const path = '/apis/events.k8s.io/v1/namespaces/default/events';
    const holdSeat = () =>
      request({ host: '127.0.0.1', port: cluster.port, ca: cluster.ca, method: 'POST', path, headers }).on(
        'error',
        () => {},
      );
    const holders = await times(4, async () => {
      const holder = holdSeat();
      holder.write('{');
      return sleep(250, holder);
    });
    await expectDrops('patchguard_events_dropped_total', 'throttled');
    for (const holder of holders) holder.destroy();
    succeeded(await cluster.call('DELETE', `${FLOW_CONTROL}/flowschemas/throttle`));
  });

  test('while Events are refused', async () => {
    onTestFinished(() => installed.apply());
    await cluster.kubectl([
      'patch',
      'clusterrole',
      'patchguard',
      '--type=json',
      '-p',
      '[{"op":"remove","path":"/rules/0"}]',
    ]);
    await expectDrops('patchguard_events_dropped_total', 'refused');
  });

  test('while the API server is unreachable', async () => {
    wayToApiServer.cut();
    onTestFinished(() => void wayToApiServer.ports.push(cluster.port));
    await expectDrops('patchguard_events_dropped_total', 'unreachable');
  });

  test('and Leases never reach it, even where their group is added', async () => {
    const machine = objectIn(cluster, 'default', Machine);
    await machine.person().create({});
    onTestFinished(startReplicas);
    await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
    const lease = objectIn(cluster, 'default', {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      plural: 'leases',
    });
    await lease.person().create({ spec: { holderIdentity: 'a' } });
    const write = async (object) => (await object.person().merge({ spec: { holderIdentity: 'b' } })).code;
    expect([await write(lease), await write(machine)]).toEqual([200, 500]);
  });
});
