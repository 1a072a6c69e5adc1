import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { objectIn, userOf } from '../support/actors.js';
import { succeeded } from '../support/control-plane.js';
import { awaitHooks, registerHooks } from '../support/guarded-namespace.js';
import { ConfigMap, Widget } from '../support/kinds.js';
import { scratchFile } from '../support/processes.js';
import { startReconciler } from '../support/reconciler.js';
import { startReplicas } from '../support/replicas.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes } = inject('tools');

const HOLD = 'example.com/backup';
const PRESENT = { backup: { every: 'day', to: 'vault' }, keepDays: 90, hold: HOLD };
const PATHS = [`metadata.finalizers["${HOLD}"]`, 'spec.backup', 'spec.keepDays'];

const valuesIn = ({ metadata, spec }) => ({
  backup: spec.backup,
  keepDays: spec.keepDays,
  hold: metadata.finalizers?.[0],
});
const patchOf = ({ hold, ...spec }) => ({ metadata: { finalizers: hold ? [hold] : null }, spec });
const versionOf = ({ metadata }) => metadata.resourceVersion;

/** One pass of a controller whose types are older than the values of `archiver`. */
function reconcileWithOldTypes(object, widget) {
  widget.spec.endpoint = 'lab.example.com';
  delete widget.spec.backup;
  delete widget.spec.keepDays;
  delete widget.metadata.finalizers;
  return object.controller('provisioner').put(widget);
}

describe.skipIf(!kubernetes)('a controller that drops the same values on every pass, behind two replicas', () => {
  let cluster, replicas;
  beforeAll(async () => {
    cluster = await sharedCluster();
    replicas = await startReplicas(2, { protect: [{ users: [userOf('provisioner')], paths: PATHS }] });
    await cluster.createNamespace('lab');
    await registerHooks(cluster, 'lab', replicas);
    for (const replica of replicas.all) await awaitHooks(objectIn(cluster, 'lab', ConfigMap), replica);
  });

  async function archivedWidget() {
    const object = objectIn(cluster, 'lab', Widget);
    const spec = { size: 1, zone: 'a', tier: 'gold', image: 'base', network: { vpc: 'main', subnet: 'inner' } };
    await object.person().create({ metadata: { labels: { team: 'blue' } }, spec });
    succeeded(await object.controller('archiver').merge(patchOf(PRESENT)));
    return object;
  }
  const startController = (object) =>
    startReconciler(cluster, Widget, object, (widget) => reconcileWithOldTypes(object, widget));

  const lossesOf = (object, action, source = replicas) =>
    source
      .findings()
      .filter((finding) => finding.object.name === object.name && finding.severity === 'error')
      .filter((finding) => finding.user === userOf('provisioner') && finding.action === action);
  const pathsIn = (findings) => [...new Set(findings.flatMap(({ paths }) => paths))].sort();

  async function restoreAll(object) {
    const findings = lossesOf(object, 'logged');
    const log = scratchFile('findings.jsonl', replicas.all.map(({ stdout }) => stdout).join(''));
    const results = [];
    for (const id of new Set(findings.map((finding) => finding.id))) {
      results.push(await patchguard(['restore', log, '--id', id, '--apply', '--kubeconfig', cluster.kubeconfig]));
    }
    expect(results).not.toEqual([]);
    return results;
  }

  /** An unrelated write wakes the controller for one pass, which stores nothing. */
  async function expectLastingRest(object, controller) {
    expect(valuesIn(await controller.atRest())).toEqual(PRESENT);
    for (const turn of ['first', 'second']) {
      const passes = controller.passes.length;
      const { body } = succeeded(await object.person().merge({ metadata: { annotations: { turn } } }));
      const rested = await controller.atRest();
      expect([valuesIn(rested), versionOf(rested)]).toEqual([PRESENT, versionOf(body)]);
      expect(controller.passes.slice(passes)).toEqual([200]);
    }
  }

  async function expectOwnerToRemove(object, controller) {
    succeeded(await object.controller('archiver').merge(patchOf({ backup: null, keepDays: null, hold: null })));
    expect(valuesIn(await controller.atRest())).toEqual({});
  }

  test('through a rollout: dry-run records the loss, enforce keeps a restore, and repair brings rest', async () => {
    await replicas.switchTo('dry-run');
    const object = await archivedWidget();
    const controller = await startController(object);
    onTestFinished(controller.stop);
    expect(valuesIn(await controller.atRest())).toEqual({});
    await expect.poll(() => pathsIn(lossesOf(object, 'logged'))).toEqual(PATHS);

    await replicas.switchTo('enforce');
    for (const result of await restoreAll(object)) expect(result).toMatchObject({ code: 0 });
    const restored = await object.read();
    // No event follows the restore's, so back-off brings these passes. One with a stale cache may get a 409.
    const since = controller.passes.length;
    await expect.poll(() => controller.passes.slice(since).filter((code) => code === 403).length).toBeGreaterThan(3);
    expect(controller.passes.slice(since)).not.toContain(200);
    const live = await object.read();
    expect([valuesIn(live), versionOf(live)]).toEqual([PRESENT, versionOf(restored)]);
    await expect.poll(() => pathsIn(lossesOf(object, 'denied'))).toEqual(PATHS);

    await replicas.switchTo('repair');
    await expectLastingRest(object, controller);
    await expectOwnerToRemove(object, controller);
  }, 120_000);

  test('a repair holds on a replica that never saw the first write, and the repeat stores nothing', async () => {
    await replicas.switchTo('repair');
    onTestFinished(() => {
      replicas.serving = replicas.all;
    });
    const [first, second] = replicas.all;
    replicas.serving = [first];
    const object = await archivedWidget();
    const { body: repaired } = succeeded(await reconcileWithOldTypes(object, await object.read()));
    expect([valuesIn(repaired), repaired.spec.endpoint]).toEqual([PRESENT, 'lab.example.com']);

    replicas.serving = [second];
    const controller = await startController(object);
    onTestFinished(controller.stop);
    const rested = await controller.atRest();
    expect([valuesIn(rested), versionOf(rested), controller.passes]).toEqual([PRESENT, versionOf(repaired), [200]]);
    await expect.poll(() => pathsIn(lossesOf(object, 'repaired', second))).toEqual(PATHS);

    replicas.serving = replicas.all;
    await expectLastingRest(object, controller);
    await expectOwnerToRemove(object, controller);
  });

  test('in dry-run mode the controller undoes a restore, and restore says so', async () => {
    await replicas.switchTo('dry-run');
    const object = await archivedWidget();
    const controller = await startController(object);
    onTestFinished(controller.stop);
    await expect.poll(() => pathsIn(lossesOf(object, 'logged'))).toEqual(PATHS);

    const results = await restoreAll(object);
    expect(valuesIn(await controller.atRest())).toEqual({});
    for (const result of results) {
      expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('gone again') });
    }
  });
});
