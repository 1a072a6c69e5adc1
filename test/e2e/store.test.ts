import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, inject, onTestFinished, test } from 'vitest';
import { installManifest, NAMESPACE } from '../../scripts/install-manifest.js';
import { parseExact, stringifyExact } from '../../src/engine/fields/json-text.js';
import { loadKubeConfig } from '../../src/io/kube/kubeconfig.js';
import { storeApi } from '../../src/io/store/store-api.js';
import { readStore } from '../../src/io/store/store-reader.js';
import { recordName, recordOf } from '../../src/io/store/store-record.js';
import { STORE_API_VERSION, toResource } from '../../src/io/store/store-resource.js';
import { StoreWriter } from '../../src/webhook/store/store-writer.js';
import { startBalancer } from '../support/balancer.js';
import { install } from '../support/chart-install.js';
import { succeeded } from '../support/control-plane.js';
import { engine } from '../support/engine.js';
import { startGuard } from '../support/guard-process.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { Widget } from '../support/kinds.js';
import { clobber, deletionOf, reviewOf, stored, writeOf } from '../support/objects.js';
import { freePort, jsonLines, ROOT, run, scratchFolder, until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { hooksOf, RECORDS, recordsIn, storeIsServed } from '../support/store.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes, helm } = inject('tools');
const BOUND = 80;
const DROPPED = 'patchguard_store_dropped_total';

const loss = (name, options?) => clobber({ name, uid: name }, options);
const findingOn = (name, fields = {}) => ({
  ...engine()(loss(name)).findings[0],
  time: new Date().toISOString(),
  ...fields,
});

const namesIn = async (cluster) => (await recordsIn(cluster)).map(({ spec }) => spec.object.split('/').at(-1)).sort();

describe.skipIf(!kubernetes || !helm)('under Helm, the store', { timeout: 120_000 }, () => {
  test('is waited for without harm, arrives with an upgrade from 0.1.0, and outlives an uninstall', async () => {
    const cluster = await sharedCluster();
    const home = scratchFolder();
    const env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, KUBECACHEDIR: home };
    async function helmRun(...args) {
      const { code, stderr } = await run(helm, [...args, '-n', NAMESPACE, '--kubeconfig', cluster.kubeconfig], { env });
      expect(code, stderr).toBe(0);
    }
    await helmRun('install', 'patchguard', join(ROOT, 'test/fixtures/release-0.1.0/chart'), '--create-namespace');
    const guard = await startGuard({
      mode: 'enforce',
      args: ['--kubeconfig', cluster.kubeconfig, '--context', 'test', '--store', NAMESPACE],
    });
    expect((await guard.review('validate', loss('early'))).allowed).toBe(false);
    await expect.poll(() => guard.metric('patchguard_store_retries_total')).toBeGreaterThan(0);
    expect(guard.stderr).toContain('the CRD findings.patchguard.io or the namespace is missing');
    expect(await patchguard(['findings', '--kubeconfig', cluster.kubeconfig])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no CRD findings.patchguard.io: upgrade the chart'),
    });

    await helmRun('upgrade', 'patchguard', join(ROOT, 'deploy/chart'), '--reset-then-reuse-values');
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
    await guard.stop();
    await helmRun('uninstall', 'patchguard');
    expect(await namesIn(cluster)).toEqual(['early', 'late']);
  });
});

describe.skipIf(!kubernetes || !helm)("the store, under the chart's RBAC:", { timeout: 240_000 }, () => {
  let cluster, installed;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const values = { policy: { mode: 'enforce' }, store: { maxRecords: BOUND, writesPerSecond: 200 } };
    installed = await install(cluster, installManifest(helm, values));
    await storeIsServed(cluster, installed.token);
  });
  beforeEach(async () => {
    succeeded(await cluster.call('DELETE', RECORDS));
  });

  const findings = (args, kubeconfig = cluster.kubeconfig) =>
    patchguard(['findings', '--kubeconfig', kubeconfig, ...args]);
  async function startReplica(options?) {
    const replica = await installed.startReplica(options);
    onTestFinished(() => replica.stop('SIGKILL'));
    return replica;
  }
  function writerWith(bounds = {}) {
    const api = storeApi(loadKubeConfig({ kubeconfig: cluster.kubeconfigFor(installed.token) }), NAMESPACE);
    const writer = new StoreWriter(
      api,
      { records: 500, bytes: 2 ** 30, ageSeconds: 3600, writesPerSecond: 1000, ...bounds },
      { removed() {} },
    );
    return Object.assign(writer, {
      add: (finding, exact?) => writer.put(recordName(finding, exact), recordOf(finding, exact)),
    });
  }

  test('two replicas merge their counts, and a storm of ten times the bound leaves the errors', async () => {
    const replicas = await Promise.all([startReplica(), startReplica()]);
    const hooks = await Promise.all(replicas.map((replica) => hooksOf(installed, replica)));
    const errors = Array.from({ length: BOUND / 2 }, (_, at) => `error-${at}`);
    for (const name of errors) await Promise.all(hooks.map((hook) => hook('validate', loss(name))));

    const api = storeApi(loadKubeConfig({ kubeconfig: cluster.kubeconfig }), NAMESPACE);
    const { items, metadata } = (await cluster.call('GET', RECORDS)).body;
    const held = new Set(items.map((item) => item.metadata.name));
    let most = held.size;
    const watching = (async () => {
      for await (const { isDeleted, object } of api.watch(metadata.resourceVersion)) {
        if (object.metadata.name === 'end') return;
        held[isDeleted ? 'delete' : 'add'](object.metadata.name);
        most = Math.max(most, held.size);
      }
    })();

    // What a deploy tool removes is a warning.
    const warn = (at) => hooks[at % 2]('validate', loss(`warning-${at}`, { manager: 'helm', named: true }));
    for (let at = 0; at < 10 * BOUND; at++) expect((await warn(at)).allowed).toBe(true);
    const total = async (name) => (await replicas[0].metric(name)) + (await replicas[1].metric(name));
    const settled = async () => (await total('patchguard_store_writes_total')) + (await total(DROPPED));
    await expect.poll(settled, { timeout: 180_000 }).toBe(10 * BOUND + 2 * errors.length);
    // These wait behind the pause of a repeating record, until shutdown flushes them.
    for (let turn = 0; turn < 10; turn++) await hooks[turn % 2]('validate', loss('error-0'));
    await Promise.all(replicas.map((replica) => replica.stop('SIGINT')));

    const specs = (await recordsIn(cluster)).map(({ spec }) => spec);
    const counts = specs.filter(({ severity }) => severity === 'error').map(({ object, count }) => [object, count]);
    expect(Object.fromEntries(counts)).toEqual(
      Object.fromEntries(errors.map((name, at) => [`Widget/default/${name}`, at === 0 ? 12 : 2])),
    );
    expect(specs.filter(({ severity }) => severity === 'warning').length).toBeGreaterThan(BOUND / 4);
    // The watch has seen the whole storm once it has seen this.
    succeeded(
      await cluster.call('POST', RECORDS, {
        apiVersion: STORE_API_VERSION,
        kind: 'Finding',
        metadata: { name: 'end' },
        spec: { finding: '' },
      }),
    );
    await watching;
    expect(held.size).toBe(specs.length);
    expect(most).toBeLessThanOrEqual(BOUND);
    const { stdout } = await cluster.kubectl(['get', 'findings', '-n', NAMESPACE]);
    expect(stdout).toMatch(/^NAME +RULE +OBJECT +WRITER +ACTION +COUNT +AGE\n/);
    expect(stdout).toMatch(
      /spec-clobber +Widget\/default\/error-0 +system:serviceaccount:controllers:writer +denied +12 /,
    );
  });

  test('routine deletions push out no other finding, not even info', async () => {
    const replica = await startReplica();
    const hook = await hooksOf(installed, replica);
    const deleted = (name, ownerReferences?) => deletionOf(stored({ metadata: { name, uid: name, ownerReferences } }));
    const kept = Array.from({ length: BOUND / 2 }, (_, at) => `kept-${at}`);
    for (const name of kept) await hook('validate', deleted(name));
    for (let at = 0; at < 2 * BOUND; at++) await hook('validate', deleted(`owned-${at}`, [{ name: 'a', uid: 'a' }]));
    await expect.poll(() => replica.metric('patchguard_store_writes_total'), { timeout: 90_000 }).toBe(2.5 * BOUND);
    const names = await namesIn(cluster);
    expect([names.length, names.filter((name) => name.startsWith('kept'))]).toEqual([0.9 * BOUND, kept.sort()]);
  });

  test('a new replica learns of a loss from the store, and so records that the value is set again', async () => {
    const { oldObject, object } = loss('again').request;
    const first = await startReplica({ args: ['--mode=dry-run'] });
    await (await hooksOf(installed, first))('validate', reviewOf(oldObject, object));
    await first.stop('SIGINT');
    const second = await startReplica();
    await until(() => second.metric('patchguard_store_records'), second);
    const setAgain = writeOf(object, ({ spec }) => Object.assign(spec, { network: { vpc: 'new' } }), { user: 'ana' });
    await (await hooksOf(installed, second))('validate', setAgain);
    await expect.poll(() => second.findings()).toMatchObject([{ rule: 'written-back', reason: 'set-again' }]);
  });

  test('a quota that Kubernetes has yet to count holds up no record, and still holds', async () => {
    const quota = `/api/v1/namespaces/${NAMESPACE}/resourcequotas/patchguard/status`;
    const setStatus = (value) =>
      cluster.call('PATCH', quota, [{ op: 'add', path: '/status', value }], {
        'content-type': 'application/json-patch+json',
      });
    onTestFinished(() => setStatus({}));
    succeeded(await setStatus({ hard: { 'count/findings.patchguard.io': '1' } }));
    const tryOut = () => cluster.call('POST', `${RECORDS}?dryRun=All`, toResource(recordOf(findingOn('trial'))));
    await expect.poll(async () => (await tryOut()).raw).toContain('status unknown for quota');
    expect(await writerWith().add(findingOn('first'))).toBe(true);
    await expect.poll(async () => (await tryOut()).raw).toContain('exceeded quota');
  });

  test('SIGTERM writes all that waits, through an outage too', async () => {
    const way = Object.assign(await startBalancer(), { ports: [cluster.port] });
    const args = ['--store-writes-per-second=1', '--shutdown-delay=0'];
    const replica = await startReplica({ args, server: `https://127.0.0.1:${way.port}` });
    const hook = await hooksOf(installed, replica);
    way.cut();
    for (let at = 0; at < BOUND / 2; at++) await hook('validate', loss(`waiting-${at}`));
    await expect.poll(() => replica.metric('patchguard_store_retries_total')).toBeGreaterThan(0);
    const ended = replica.stop();
    await until(() => replica.stderr.includes('shutting down'), replica);
    way.ports.push(cluster.port);
    expect([await ended, (await namesIn(cluster)).length]).toEqual([0, BOUND / 2]);
    expect(replica.stderr).not.toContain('not stored');
  });

  test('a wipe with a credential in it is restored exactly, and no command prints the credential', async () => {
    // This account may not read the lane's configuration, so it is told of none.
    const args = [
      '--kubeconfig',
      cluster.kubeconfigFor(installed.token),
      '--store',
      NAMESPACE,
      '--validating-webhook=',
    ];
    const lane = await guardedNamespace(cluster, 'lab', { args });
    onTestFinished(() => lane.guard.stop('SIGKILL'));
    const object = lane.object(Widget);
    const network = { vpc: 'neighbour', sshKey: 'hidden-key', script: 'set -e\nupload hidden-line\n' };
    await object.person().create({ spec: { tier: 1, zone: 'a', network } });
    succeeded(await object.controller('careless').merge({ spec: { size: 2, network: null } }));
    const [
      {
        spec: { id },
      },
    ] = await until(async () => (await recordsIn(cluster)).length > 0 && recordsIn(cluster));
    async function printed(...command) {
      const { code, stdout, stderr } = await patchguard([...command, '--kubeconfig', cluster.kubeconfig]);
      expect(code, stderr).toBe(0);
      expect(stdout + stderr).not.toContain('hidden-');
      return stdout + stderr;
    }

    expect(await printed('findings', '--output=jsonl')).toContain('(masked)');
    for (const command of [['findings', '--output=jsonl'], ['report', '--output=html'], ['explain', id], ['restore']])
      expect((await patchguard([...command, '--show-values', '--kubeconfig', cluster.kubeconfig])).stdout).toContain(
        'hidden-',
      );
    for (const output of ['table', 'markdown', 'json', 'html'])
      expect(await printed('report', `--output=${output}`)).toContain(id);
    for (const command of ['findings', 'restore']) expect(await printed(command)).toContain(id);
    expect(await printed('restore', '--id', id)).toContain('Pass --apply');
    expect((await object.read()).spec.network).toBeUndefined();
    await printed('restore', '--apply');
    expect((await object.read()).spec).toEqual({ tier: 1, size: 2, zone: 'a', network });
    expect(lane.guard.stdout).toContain(id);
    expect(lane.guard.stdout + lane.guard.stderr).not.toContain('hidden-');
  });

  test('values come back exactly, and `findings` prints only the masked ones', async () => {
    const text = '{"big":9007199254740993,"none":null,"__proto__":{"a":[null]},"odd":"\\ud800\\u0000","key":"hidden"}';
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
    const restore = [{ op: 'add', path: '/spec/network', value: 'x'.repeat(100_000) }];
    const writer = writerWith({ bytes: 400_000 });
    for (const name of ['a', 'b', 'c', 'd']) await writer.add(findingOn(name, { restore }));
    expect(await writer.add(findingOn('warning', { restore, severity: 'warning' }))).toBe(false);
    await writer.add(findingOn('old', { time: new Date(Date.now() - 7200_000).toISOString() }));
    expect(await namesIn(cluster)).toEqual(['b', 'c', 'd', 'old']);
    const replica = await startReplica({ args: ['--store-max-age=3600'] });
    await expect.poll(() => replica.metric('patchguard_store_removed_total', 'expired')).toBe(1);
    expect(await namesIn(cluster)).toEqual(['b', 'c', 'd']);
  });

  test('`findings` reads every page, and reports a broken record, which the next write replaces', async () => {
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
