import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { installManifest, NAMESPACE } from '../../scripts/install-manifest.js';
import { loadKubeConfig } from '../../src/cluster/connection.js';
import { storeApi } from '../../src/cluster/store-api.js';
import { readStore } from '../../src/cluster/store-reader.js';
import { recordName, recordOf, toResource } from '../../src/cluster/store-record.js';
import { StoreWriter } from '../../src/cluster/store-writer.js';
import { parseExact, stringifyExact } from '../../src/fields/json-text.js';
import { install } from '../support/chart-install.js';
import { startControlPlane, succeeded } from '../support/control-plane.js';
import { engine } from '../support/engine.js';
import { startGuard } from '../support/guard-process.js';
import { clobber } from '../support/objects.js';
import { freePort, jsonLines, patchguard, ROOT, run, scratchFolder, until } from '../support/processes.js';
import { hooksOf, RECORDS, recordsIn, storeIsServed } from '../support/store.js';

const { kubernetes, helm } = inject('tools');
const BOUND = 40;
const DROPPED = 'patchguard_store_dropped_total';

const loss = (name, options?) => clobber({ name, uid: name }, options);
const findingOn = (name, fields = {}) => ({
  ...engine()(loss(name)).findings[0],
  time: new Date().toISOString(),
  ...fields,
});

describe.skipIf(!kubernetes || !helm)('the store', { timeout: 120_000 }, () => {
  let cluster, installed, helmRun;
  const findings = (args = [], kubeconfig = cluster.kubeconfig) =>
    patchguard(['findings', '--kubeconfig', kubeconfig, ...args]);
  const empty = async () => succeeded(await cluster.call('DELETE', RECORDS));
  const names = async () => (await recordsIn(cluster)).map(({ spec }) => spec.object.split('/').at(-1)).sort();
  function writerWith(bounds = {}) {
    const api = storeApi(loadKubeConfig({ file: cluster.kubeconfigFor(installed.token) }), NAMESPACE);
    const writer = new StoreWriter(
      api,
      { records: 500, bytes: 2 ** 30, ageSeconds: 3600, writesPerSecond: 1000, ...bounds },
      () => {},
    );
    return Object.assign(writer, {
      add: (finding, exact?) => writer.put(recordName(finding), recordOf(finding, exact)),
    });
  }

  beforeAll(async () => {
    cluster = await startControlPlane(kubernetes);
    const home = scratchFolder();
    const env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, KUBECACHEDIR: home };
    helmRun = async (...args) => {
      const { code, stderr } = await run(helm, [...args, '-n', NAMESPACE, '--kubeconfig', cluster.kubeconfig], { env });
      expect(code, stderr).toBe(0);
    };
  });

  test('while it is missing, reviews go on; it arrives with a helm upgrade from 0.1.0, and outlives an uninstall', async () => {
    await helmRun('install', 'patchguard', join(ROOT, 'test/fixtures/release-0.1.0/chart.tgz'), '--create-namespace');
    const guard = await startGuard({
      mode: 'enforce',
      args: ['--kubeconfig', cluster.kubeconfig, '--context', 'test', '--store', NAMESPACE],
    });
    expect((await guard.review('validate', loss('early'))).allowed).toBe(false);
    await expect.poll(() => guard.metric(DROPPED, 'missing')).toBe(1);
    expect(guard.stderr).toContain('the CRD findings.patchguard.io or the namespace is missing');
    expect(await findings()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no CRD findings.patchguard.io: upgrade the chart'),
    });

    await helmRun('upgrade', 'patchguard', join(ROOT, 'deploy/chart'), '--reuse-values');
    const { stdout } = await cluster.kubectl(['get', 'deployment,quota,role', '-n', NAMESPACE, '-o', 'json']);
    for (const part of [
      `--store=${NAMESPACE}`,
      '--store-max-bytes=67108864',
      '"count/findings.patchguard.io": "5k"',
      'patchguard-store',
    ])
      expect(stdout).toContain(part);
    await until(() => recordsIn(cluster));
    await guard.review('validate', loss('late'));
    await expect.poll(names).toEqual(['late']);
    await guard.stop();
    await helmRun('uninstall', 'patchguard');
    expect(await names()).toEqual(['late']);
  });

  describe("under the chart's RBAC", () => {
    beforeAll(async () => {
      // kubectl warns of objects that it did not create.
      await cluster.kubectl(['delete', 'crd', 'findings.patchguard.io']);
      await cluster.kubectl([
        'annotate',
        'namespace',
        NAMESPACE,
        'kubectl.kubernetes.io/last-applied-configuration={}',
      ]);
      const policy = { mode: 'enforce' };
      installed = await install(
        cluster,
        installManifest(helm, { policy, store: { maxRecords: BOUND, writesPerSecond: 200 } }),
      );
      await storeIsServed(cluster, installed.token);
    });

    test('two replicas merge their counts, and a storm of ten times the bound leaves the errors', async () => {
      const replicas = await Promise.all([installed.startReplica(), installed.startReplica()]);
      const hooks = await Promise.all(replicas.map((replica) => hooksOf(installed, replica)));
      const errors = Array.from({ length: BOUND / 2 }, (_, at) => `error-${at}`);
      for (const name of errors) await Promise.all(hooks.map((hook) => hook('validate', loss(name))));

      const api = storeApi(loadKubeConfig({ file: cluster.kubeconfig }), NAMESPACE);
      const { items, metadata } = (await cluster.call('GET', RECORDS)).body;
      let [held, most] = [items.length, items.length];
      (async () => {
        for await (const { type } of api.watch(metadata.resourceVersion)) {
          held += { ADDED: 1, DELETED: -1 }[type] ?? 0;
          most = Math.max(most, held);
        }
      })().catch(() => {});

      // What a deploy tool removes is a warning.
      const warn = (at) => hooks[at % 2]('validate', loss(`warning-${at}`, { manager: 'helm', named: true }));
      for (let at = 0; at < 10 * BOUND; at++) expect((await warn(at)).allowed).toBe(true);
      const total = async (name) => (await replicas[0].metric(name)) + (await replicas[1].metric(name));
      const settled = async () => (await total('patchguard_store_writes_total')) + (await total(DROPPED));
      await expect.poll(settled, { timeout: 90_000 }).toBe(10 * BOUND + 2 * errors.length);
      // These wait behind the pause of a repeating record, until shutdown flushes them.
      for (let turn = 0; turn < 10; turn++) await hooks[turn % 2]('validate', loss('error-0'));
      await Promise.all(replicas.map((replica) => replica.stop('SIGINT')));

      const specs = (await recordsIn(cluster)).map(({ spec }) => spec);
      const counts = specs.filter(({ severity }) => severity === 'error').map(({ object, count }) => [object, count]);
      expect(Object.fromEntries(counts)).toEqual(
        Object.fromEntries(errors.map((name, at) => [`Widget/default/${name}`, at === 0 ? 12 : 2])),
      );
      expect(specs.filter(({ severity }) => severity === 'warning').length).toBeGreaterThan(BOUND / 4);
      expect(most).toBeGreaterThan(BOUND / 2);
      expect(most).toBeLessThanOrEqual(BOUND);
      const { stdout } = await cluster.kubectl(['get', 'findings', '-n', NAMESPACE]);
      expect(stdout).toMatch(/^NAME +RULE +OBJECT +WRITER +ACTION +COUNT +AGE\n/);
      expect(stdout).toMatch(
        /spec-clobber +Widget\/default\/error-0 +system:serviceaccount:controllers:writer +denied +12 /,
      );
    });

    test('values come back exactly, and `findings` prints only the masked ones', async () => {
      await empty();
      const text =
        '{"big":9007199254740993,"none":null,"__proto__":{"a":[null]},"odd":"\\ud800\\u0000","key":"hidden"}';
      const finding = findingOn('exact', {
        restore: undefined,
        masked: [{ path: 'spec.network', value: { key: '***' } }],
        withheld: 'redacted',
      });
      await writerWith().add(finding, {
        paths: finding.paths,
        restore: [{ op: 'add', path: '/spec/network', value: parseExact(text) }],
      });
      await writerWith().add(findingOn('exact', { id: 'later', action: 'denied' }));
      const read = [];
      for await (const each of readStore({ store: NAMESPACE, kubeconfig: cluster.kubeconfig }, {})) read.push(each);
      expect(read.map(({ exact }) => [stringifyExact(exact.restore[0].value), exact.withheld])).toEqual([
        [text, undefined],
      ]);
      const { stdout } = await findings(['--output=jsonl', '--id=later']);
      expect(jsonLines(stdout)).toMatchObject([
        { schema: 'patchguard/v1', id: finding.id, action: 'denied', writes: 2, landed: 1, masked: finding.masked },
      ]);
      expect(stdout).not.toMatch(/hidden|"exact":/);
    });

    test('keeps within its bytes, turns a warning away from a store of errors, and lets records expire', async () => {
      await empty();
      const restore = [{ op: 'add', path: '/spec/network', value: 'x'.repeat(100_000) }];
      const writer = writerWith({ bytes: 400_000 });
      for (const name of ['a', 'b', 'c', 'd']) await writer.add(findingOn(name, { restore }));
      expect(await writer.add(findingOn('warning', { restore, severity: 'warning' }))).toBe(false);
      await writer.add(findingOn('old', { time: new Date(Date.now() - 7200_000).toISOString() }));
      expect(await names()).toEqual(['b', 'c', 'd', 'old']);
      const replica = await installed.startReplica({ args: ['--store-max-age=3600'] });
      await expect.poll(() => replica.metric('patchguard_store_removed_total', 'expired')).toBe(1);
      expect(await names()).toEqual(['b', 'c', 'd']);
      await replica.stop('SIGKILL');
    });

    test('`findings` reads every page, and reports a broken record, which the next write replaces', async () => {
      await empty();
      const resources = Array.from({ length: 121 }, (_, at) => toResource(recordOf(findingOn(`page-${at}`))));
      resources[0].spec.finding = '{"hidden';
      for (const resource of resources) succeeded(await cluster.call('POST', RECORDS, resource));
      const { code, stdout, stderr } = await findings(['--output=jsonl']);
      expect([code, jsonLines(stdout).length]).toEqual([0, 120]);
      expect(stderr).toContain(
        `${NAMESPACE}/${resources[0].metadata.name}: a record with a missing or wrong spec.finding`,
      );
      await writerWith().add(findingOn('page-0'));
      expect((await findings(['--name=page-0'])).stdout).toContain('Widget/default/page-0');
    });

    test('its Role ends at its namespace, and a reader who is refused or cut off is told the fix', async () => {
      const own = cluster.kubeconfigFor(installed.token);
      expect((await findings(['--store=default'], own)).stderr).toContain(
        'ask for a Role with list on findings.patchguard.io in default',
      );
      const nowhere = cluster.kubeconfigFor('none', `https://127.0.0.1:${await freePort()}`);
      expect((await findings([], nowhere)).stderr).toContain('check --kubeconfig and --context');
    });
  });
});
