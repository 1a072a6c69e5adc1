import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, userOf } from '../support/actors.js';
import { succeeded } from '../support/control-plane.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { ConfigMap, Deployment, Widget } from '../support/kinds.js';
import { ROOT, run, scratchFolder } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes, helm } = inject('tools');
const CHART = join(ROOT, 'test/support/shop-chart');
const MODES = ['enforce', 'repair'];
const PRUNE = ['--set', 'extras=false,version=two'];

const isHelm3 = helm && execFileSync(helm, ['version', '--short'], { encoding: 'utf8' }).startsWith('v3.');
// Helm 4 cannot replace and apply server-side at once, so a forced upgrade is client-side in both of its styles.
const FORCE = isHelm3 ? ['--force'] : ['--force-replace', '--server-side=false'];
const STYLES = isHelm3
  ? [{ style: 'client-side', flags: [], takeOver: [] }]
  : [
      { style: 'client-side', flags: ['--server-side=false'], takeOver: [] },
      { style: 'server-side', flags: ['--server-side=true'], takeOver: ['--force-conflicts'] },
    ];

function exitsZero(result) {
  expect(result.code, result.stderr).toBe(0);
  return result.stdout;
}

describe.skipIf(!kubernetes || !helm)('helm', { timeout: 180_000 }, () => {
  let cluster, env;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const home = scratchFolder();
    env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, KUBECACHEDIR: home };
  });

  const helmIn = async (namespace, ...args) =>
    exitsZero(await run(helm, [...args, '--namespace', namespace, '--kubeconfig', cluster.kubeconfig], { env }));
  const kubectlIn = async (namespace, args, input) =>
    exitsZero(await cluster.kubectl([...args, '--namespace', namespace], input));
  const objectsOf = (namespace, release) =>
    [ConfigMap, Deployment, Widget].map((kind) => objectIn(cluster, namespace, kind, release));

  /** What a controller and an autoscaler add to a release. */
  async function operate(namespace, release) {
    const [, deployment, widget] = objectsOf(namespace, release);
    const metadata = { finalizers: ['example.com/dns'], annotations: { 'example.com/zone-id': 'z1' } };
    for (const object of [deployment, widget]) {
      succeeded(await object.controller('provisioner').merge({ metadata }));
      succeeded(await object.controller('provisioner').merge({ status: { replicas: 1 } }, '/status'));
      succeeded(await object.controller('autoscaler').merge({ spec: { replicas: 5 } }, '/scale'));
    }
    succeeded(await widget.controller('provisioner').merge({ spec: { endpoint: { host: 'shop.example.com' } } }));
  }

  /** A release's objects, less what differs from one namespace to the next. */
  async function contentOf(namespace, release) {
    const responses = await Promise.all(objectsOf(namespace, release).map((object) => object.get()));
    return responses.map((response) => {
      const object = JSON.parse(succeeded(response).raw.replaceAll(namespace, 'NAMESPACE'));
      for (const key of ['uid', 'resourceVersion', 'creationTimestamp', 'managedFields']) delete object.metadata[key];
      return object;
    });
  }

  describe.each(STYLES)('$style', ({ style, flags, takeOver }) => {
    const unguarded = `${style}-unguarded`;
    const lanes = {};
    beforeAll(async () => {
      await cluster.createNamespace(unguarded);
      for (const mode of MODES) lanes[mode] = await guardedNamespace(cluster, `${style}-${mode}`, { mode });
    });

    /** Takes one step in each namespace, checks that the guard made no difference, and returns the Widget's spec. */
    async function everywhere(release, step) {
      const errorCount = ({ guard }) => guard.metric('patchguard_findings_total', 'severity="error"');
      await step(unguarded);
      const expected = await contentOf(unguarded, release);
      for (const [mode, lane] of Object.entries(lanes)) {
        const errorsBefore = await errorCount(lane);
        await step(`${style}-${mode}`);
        expect(await contentOf(`${style}-${mode}`, release), mode).toEqual(expected);
        expect(await errorCount(lane), lane.guard.stdout).toBe(errorsBefore);
      }
      return expected.at(-1).spec;
    }

    const installed = (release) =>
      everywhere(release, async (namespace) => {
        await helmIn(namespace, 'install', release, CHART, ...flags);
        await operate(namespace, release);
      });
    const upgraded = (release, ...args) =>
      everywhere(release, (namespace) => helmIn(namespace, 'upgrade', release, CHART, ...args));

    test('an upgrade prunes, and a rollback undoes it in either direction', async () => {
      const rolledBack = (revision) =>
        everywhere('shop', (namespace) => helmIn(namespace, 'rollback', 'shop', revision, ...flags));
      const full = await installed('shop');
      const pruned = await upgraded('shop', ...PRUNE, ...flags);
      expect(pruned).toEqual({
        ...full,
        version: 'two',
        parts: [{ name: 'front' }],
        backup: undefined,
        keepDays: undefined,
      });
      expect(await rolledBack('1')).toEqual(full);
      expect(await rolledBack('2')).toEqual(pruned);
    });

    test("a forced upgrade replaces the objects, and with them the controller's and the autoscaler's fields", async () => {
      await installed('forced');
      expect(Object.keys(await upgraded('forced', ...PRUNE, ...FORCE))).toEqual(['parts', 'tier', 'version', 'zone']);
    });

    test.each(['create', 'apply'])('it adopts what kubectl %s made, and then prunes it', async (verb) => {
      const release = `adopted-${verb}`;
      const manifests = await helmIn(unguarded, 'template', release, CHART, '--set', 'version=zero');
      await everywhere(release, async (namespace) => {
        await kubectlIn(namespace, [verb, '-f', '-'], manifests);
        await operate(namespace, release);
        const claim = [`meta.helm.sh/release-name=${release}`, `meta.helm.sh/release-namespace=${namespace}`];
        await kubectlIn(namespace, ['annotate', '-f', '-', ...claim], manifests);
        await kubectlIn(namespace, ['label', '-f', '-', 'app.kubernetes.io/managed-by=Helm'], manifests);
        await helmIn(namespace, 'install', release, CHART, ...flags, ...takeOver);
      });
      expect(await upgraded(release, ...PRUNE, ...flags, ...takeOver)).toMatchObject({ version: 'two', replicas: 5 });
    });

    test.each([
      ['enforce', 403, 'denied'],
      ['repair', 403, 'denied'],
    ])('under %s a write that only drops what helm deployed gets a %i, and is %s', async (mode, code, action) => {
      await helmIn(`${style}-${mode}`, 'install', 'dropped', CHART, ...flags);
      await operate(`${style}-${mode}`, 'dropped');
      const widget = lanes[mode].object(Widget, 'dropped');
      const { spec } = await widget.read();
      const response = await widget.controller('provisioner').update((object) => {
        delete object.spec.backup;
        delete object.spec.keepDays;
      });
      expect([response.code, (await widget.read()).spec]).toEqual([code, spec]);
      await expect
        .poll(() => lanes[mode].findings(widget, 'spec-clobber'))
        .toMatchObject([
          {
            severity: 'error',
            reason: 'deployed',
            action,
            user: userOf('provisioner'),
            owners: ['helm'],
            paths: ['spec.backup', 'spec.keepDays'],
          },
        ]);
    });
  });
});
