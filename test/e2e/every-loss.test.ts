// Overwrites, deletes, and delete and create, through the chart, in enforce mode, beside the garbage collector.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { NAMESPACE } from '../../scripts/install-manifest.js';
import { objectIn, times, userOf } from '../support/actors.js';
import { chartCluster } from '../support/chart-cluster.js';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition, definitionOf, struct } from '../support/definitions.js';
import { ConfigMap, Deployment, Region, Secret, Widget } from '../support/kinds.js';
import { jsonLines, launch, until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes, helm } = inject('tools');
const manager = kubernetes && join(dirname(kubernetes['kube-apiserver']), 'kube-controller-manager');
const Job = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs' };
const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const spec = { size: 1, backup: { bucket: 'nightly' } };
const template = { metadata: { labels: { app: 'a' } }, spec: { containers: [{ name: 'a', image: 'a' }] } };

describe.skipIf(!kubernetes || !helm || !existsSync(manager))('every loss:', { timeout: 120_000 }, () => {
  let cluster, cli, replica, collector;
  let decisions = 0;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const extraRules = [
      { apiGroups: [''], resources: ['configmaps', 'secrets', 'namespaces'] },
      { apiGroups: ['apps', 'batch'], resources: ['deployments', 'jobs', 'jobs/status'] },
    ];
    const values = { policy: { mode: 'enforce' }, store: { writesPerSecond: 200 }, webhook: { extraRules } };
    const chart = await chartCluster(cluster, helm, values);
    cli = chart.cli;
    [replica] = await chart.startReplicas(1);
    const controllers = '--controllers=garbagecollector,namespace';
    collector = launch(manager, [
      '--kubeconfig',
      cluster.kubeconfig,
      controllers,
      '--leader-elect=false',
      '--secure-port=0',
    ]);
  }, 120_000);
  afterAll(() => collector?.child.kill('SIGKILL'));

  const object = (name, kind = Widget, namespace = 'default') => objectIn(cluster, namespace, kind, name);
  const stored = (rule, name, count = 1) =>
    until(
      async () => {
        const found = jsonLines((await cli('findings', '--rule', rule, '--name', name, '--output=jsonl')).stdout);
        return found.length === count && found;
      },
      replica,
      60,
    );
  const restore = (rule, name, ...flags) => cli('restore', '--rule', rule, '--name', name, ...flags);
  const gone = (each) => until(async () => (await each.get()).code === 404, collector);
  const stateOf = async (writer, rule) =>
    JSON.parse((await cli('cases', '--all', '--output=json', '--user', userOf(writer), '--rule', rule)).stdout).cases[0]
      ?.state;
  const referenceTo = ({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid });
  const managersOf = ({ metadata }) =>
    metadata.managedFields.map(({ manager, operation }) => `${manager} ${operation}`);
  async function followed() {
    decisions++;
    await expect.poll(() => replica.metric('patchguard_decisions', 'active')).toBe(decisions);
  }
  async function protect(name, entry) {
    const policy = { apiVersion: 'patchguard.io/v1', kind: 'Policy', metadata: { name }, spec: { protect: [entry] } };
    succeeded(await cluster.call('POST', `/apis/patchguard.io/v1/namespaces/${NAMESPACE}/policies`, policy));
    await followed();
  }

  test('an overwrite goes from settled to lost, back to settled with a restore, and then to blocking', async () => {
    const roles = object('roles', ConfigMap);
    await roles.person().create({ data: { roles: 'admins and nodes' } });
    const overwrite = () => roles.controller('rash').merge({ data: { roles: 'nodes' } });
    succeeded(await overwrite());
    const [{ id }] = await stored('overwrite', 'roles');
    expect(await stateOf('rash', 'overwrite')).toBe('settled');
    expect((await cli('protect', id, '--apply')).code).toBe(0);
    await followed();
    expect(await stateOf('rash', 'overwrite')).toBe('lost');
    expect((await restore('overwrite', 'roles', '--apply')).code).toBe(0);
    expect(await stateOf('rash', 'overwrite')).toBe('settled');
    expect((await times(3, overwrite)).map(({ code }) => code)).toEqual([403, 403, 403]);
    await expect.poll(() => stateOf('rash', 'overwrite'), { timeout: 60_000 }).toBe('blocking');
    expect((await roles.read()).data.roles).toBe('admins and nodes');
  });

  test.each([
    ['changed', 3, 'a newer value is in the way'],
    ['removed', null, 'has since been removed'],
  ])('an overwrite stays where its value was since %s', async (name, size, why) => {
    const widget = object(name);
    await widget.person().create({ spec });
    // With a resourceVersion, since the API server might first try a patch on the person's version, from its cache.
    for (const value of [2, size])
      succeeded(
        await widget.controller('tuner').update((live) => Object.assign(live.spec, { size: value ?? undefined })),
      );
    await stored('overwrite', name);
    expect(await restore('overwrite', name, '--apply')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(why),
    });
    expect((await widget.read()).spec.size).toBe(size ?? undefined);
  });

  test('what the garbage collector took comes back owners first, stays, and opens no case', async () => {
    const [top, middle] = [object('family-top', Region), object('family-middle')];
    const leaves = Array.from({ length: 25 }, (_, at) => object(`family-${at}`, ConfigMap));
    const under = async (owner) => ({ ownerReferences: [referenceTo(await owner.read())] });
    await top.person().create({ spec });
    succeeded(await middle.controller('gitops').apply({ metadata: await under(top), spec }));
    for (const leaf of leaves)
      await leaf.controller('operator').create({ metadata: await under(middle), data: { a: 'b' } });
    succeeded(await top.person().delete());
    await stored('deletion', 'family-*', 27);
    expect(JSON.parse((await cli('cases', '--name=family-*', '--output=json')).stdout).cases).toEqual([]);

    const orphan = await restore('deletion', 'family-middle', '--apply');
    expect(orphan).toMatchObject({ code: 1, stdout: expect.stringContaining('its owner Region family-top is gone') });
    expect((await restore('deletion', 'family-*')).stdout).toContain('27 to restore');
    expect((await top.get()).code).toBe(404);
    // As after a run that was cut short.
    expect((await restore('deletion', 'family-top', '--apply')).code).toBe(0);
    expect(await restore('deletion', 'family-*', '--apply')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('26 restored, 1 already there, 0 refused'),
    });
    expect(await middle.read()).toMatchObject({ metadata: await under(top), spec });
    expect(managersOf(await middle.read())).toEqual(['gitops Apply']);
    for (const leaf of leaves)
      expect(await leaf.read()).toMatchObject({ metadata: await under(middle), data: { a: 'b' } });
  });

  test('a Deployment goes back to its applier, and a Job gets a selector of its own', async () => {
    const [deployment, job] = [object('built-in-web', Deployment), object('built-in-job', Job)];
    succeeded(
      await deployment.controller('gitops').apply({ spec: { selector: { matchLabels: { app: 'a' } }, template } }),
    );
    await job.person().create({ spec: { template: { spec: { ...template.spec, restartPolicy: 'Never' } } } });
    const before = await deployment.read();
    for (const each of [deployment, job]) succeeded(await each.person().delete());
    await gone(job);
    await stored('deletion', 'built-in-*', 2);
    expect(await restore('deletion', 'built-in-*', '--apply')).toMatchObject({ code: 0 });
    const after = await deployment.read();
    expect([after.spec, after.metadata.managedFields[0].fieldsV1]).toEqual([
      before.spec,
      before.metadata.managedFields[0].fieldsV1,
    ]);
    const {
      metadata,
      spec: { selector },
    } = await job.read();
    expect(Object.values(selector.matchLabels)).toEqual([metadata.uid]);
    expect((await restore('deletion', 'built-in-*', '--apply')).stdout).toContain('2 already there');
  });

  test('no object is made in part, over a newer one, or while the old one is still going', async () => {
    const [secret, taken, held] = [object('not-secret', Secret), object('not-taken'), object('not-held')];
    await secret.person().create({ data: { key: btoa('value') } });
    await taken.person().create({ spec });
    await held.person().create({ metadata: { finalizers: ['example.com/hold'] }, spec });
    for (const each of [secret, taken, held]) succeeded(await each.controller('cleaner').delete());
    await taken.person().create({ spec: { size: 9 } });
    await stored('deletion', 'not-*', 3);
    const { code, stdout } = await restore('deletion', 'not-*', '--apply');
    for (const why of ['it is not created in part', 'a newer object has its name', 'waits for example.com/hold'])
      expect(stdout).toContain(why);
    expect([code, (await secret.get()).code, (await taken.read()).spec]).toEqual([1, 404, { size: 9 }]);
  });

  test("kubectl replace --force passes, and the successor gets back what was another's", async () => {
    const widget = object('replaced');
    const manifest = JSON.stringify({
      apiVersion: Widget.apiVersion,
      kind: 'Widget',
      metadata: { name: 'replaced' },
      spec,
    });
    await cluster.kubectl(['create', '-f', '-'], manifest);
    succeeded(await widget.controller('backups').merge({ spec: { retention: { days: 7 } } }));
    expect((await cluster.kubectl(['replace', '--force', '-f', '-'], manifest)).code).toBe(0);
    expect(await stored('recreate', 'replaced')).toMatchObject([{ severity: 'warning', paths: ['spec.retention'] }]);
    await stored('deletion', 'replaced');
    expect((await restore('deletion', 'replaced', '--path', 'spec')).stderr).toContain('does not apply to a deletion');
    expect((await cli('restore', '--name', 'replaced', '--path', 'spec.retention', '--apply')).code).toBe(0);
    expect((await widget.read()).spec).toEqual({ ...spec, retention: { days: 7 } });
  });

  test('a namespace goes and comes back with what it held, and waits for an object that is protected', async () => {
    await cluster.createNamespace('team');
    const namespace = { get: () => cluster.call('GET', '/api/v1/namespaces/team') };
    const [plain, vault] = [object('team-plain', Widget, 'team'), object('team-vault', Widget, 'team')];
    for (const each of [plain, vault]) await each.person().create({ spec });
    await protect('vault', { kinds: ['Widget'], names: ['team-vault'], against: ['deletion'] });
    succeeded(await cluster.call('DELETE', '/api/v1/namespaces/team'));
    await until(async () => (await namespace.get()).raw.includes('patchguard.io/allow-deletion'), collector);
    expect((await vault.get()).code).toBe(200);
    succeeded(await vault.person().merge({ metadata: { annotations: { 'patchguard.io/allow-deletion': 'true' } } }));
    await gone(namespace);

    await stored('deletion', 'team*', 3);
    expect((await restore('deletion', 'team-plain', '--apply')).stdout).toContain('its namespace is gone');
    expect((await restore('deletion', 'team*')).stdout).toContain('2 to restore');
    expect(await restore('deletion', 'team*', '--apply')).toMatchObject({ code: 0 });
    expect([(await plain.read()).spec, (await vault.get()).code]).toEqual([spec, 404]);
  });

  test("a guarded kind's CRD is a warning and can be protected, and any other is not sent", async () => {
    const [kept, lost, other] = [
      definitionOf('example.com', 'Kept', { v1: struct({}) }),
      definitionOf('example.com', 'Lost', { v1: struct({}) }),
      definitionOf('other.example', 'Other', { v1: struct({}) }),
    ];
    for (const definition of [kept, lost, other]) await applyDefinition(cluster, definition);
    await protect('kept', { kinds: ['Kept'], against: ['deletion'] });
    const codes = await times(3, (at) =>
      cluster.call('DELETE', `${DEFINITIONS}/${[kept, lost, other][at].metadata.name}`),
    );
    expect(codes.map(({ code }) => code)).toEqual([403, 200, 200]);
    const found = await stored('deletion', '*.example*', 2);
    expect(found.map(({ object, reason }) => `${object.name} ${reason}`).sort()).toEqual([
      'kepts.example.com protected',
      'losts.example.com definition',
    ]);
    await gone({ get: () => cluster.call('GET', `${DEFINITIONS}/losts.example.com`) });
    expect((await restore('deletion', 'losts.*', '--apply')).stdout).toContain('1 restored');
  });
});
