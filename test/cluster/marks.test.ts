import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, userOf } from '../support/actors.js';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition, awaitPublished, definitionOf, integer, struct, text } from '../support/definitions.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { Widget } from '../support/kinds.js';
import { ROOT, until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { HOME_FLAGS, installDefinitions } from '../support/store.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes } = inject('tools');
const fixture = (folder) => JSON.parse(readFileSync(join(ROOT, 'test/fixtures', folder, 'mark.json'), 'utf8'));
const [OF_THE_STORE, OF_DECISIONS] = ['store-v1', 'decisions-v1'].map(fixture);
const markOf = ({ metadata }) => metadata.managedFields?.find(({ manager }) => manager === 'patchguard-mark');

describe.skipIf(!kubernetes)("a release's marks", () => {
  let cluster, lane;
  const run = (...args) => patchguard([...args, '--kubeconfig', cluster.kubeconfig]);
  beforeAll(async () => {
    cluster = await sharedCluster();
    await installDefinitions(cluster);
    const policy = '{ blockAt: protected, protect: [{ paths: [spec.source] }] }';
    lane = await guardedNamespace(cluster, 'repair', { mode: 'repair', policy, args: HOME_FLAGS });
  });

  async function marked(object, spec, mark) {
    await object.controller('installer').apply({ spec });
    succeeded(await object.person().jsonPatch([{ op: 'add', path: '/metadata/managedFields/0', value: mark }]));
    return object;
  }

  test('outlast a repair, fail doctor, and become decisions that bind the same user on the same object', async () => {
    const spec = {
      size: 1,
      source: 's',
      backup: { bucket: 'b' },
      mirrors: { 'https://app:hunter2@mirror': { weight: 1 } },
    };
    const object = await marked(lane.object(Widget), spec, OF_DECISIONS);
    succeeded(await object.controller('other').merge({ spec: { size: 2, source: null } }));
    expect(markOf(await object.read())).toEqual(OF_DECISIONS);
    expect((await run('doctor')).stdout).toMatch(/failed +marks: an earlier release left marks on 1 object/);

    const { code, stdout } = await run('marks', '--apply', '--lift');
    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining(`${userOf('careless')}  spec.backup and spec.mirrors.*`),
    ]);
    expect((await object.get()).raw).not.toContain('patchguard');
    expect((await run('doctor')).stdout).toMatch(/ok +marks: no earlier release/);

    await until(async () => (await lane.guard.metric('patchguard_decisions', 'active')) === 1);
    const keeps = async (target, controller) => {
      for (const _try of [1, 2]) await target.controller(controller).merge({ spec: { backup: null } });
      return (await target.read()).spec.backup !== undefined;
    };
    const unmarked = lane.object(Widget);
    await unmarked.person().create({ spec });
    expect([await keeps(object, 'careless'), await keeps(unmarked, 'careless'), await keeps(object, 'other')]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('are lifted from an object whose applies fail, since its CRD has dropped their version', async () => {
    const fields = struct({ size: integer, zone: text });
    const definition = definitionOf('example.com', 'Rolled', { v1: fields, v1alpha1: fields });
    await applyDefinition(cluster, definition);
    await awaitPublished(cluster, definition);
    const kind = { apiVersion: 'example.com/v1', kind: 'Rolled', plural: definition.spec.names.plural };
    const object = await marked(objectIn(cluster, 'default', kind), { size: 1, zone: 'a' }, OF_THE_STORE);
    definition.spec.versions.pop();
    await applyDefinition(cluster, definition);
    const applies = async () => (await object.controller('installer').apply({ spec: { size: 1, zone: 'a' } })).code;
    await expect.poll(applies).toBe(500);

    expect((await run('marks', '--kind=Rolled', '--user=nobody', '--lift')).stderr).toContain('No marks match');
    expect((await run('marks', '--kind=Rolled', '--lift')).stdout).toContain('spec.zone');
    expect([markOf(await object.read()), await applies()]).toEqual([undefined, 200]);
  });

  test('are lifted where no other entry is left', async () => {
    const object = await marked(objectIn(cluster, 'default', Widget), { size: 1 }, OF_DECISIONS);
    succeeded(await object.person().jsonPatch([{ op: 'add', path: '/metadata/managedFields', value: [OF_DECISIONS] }]));
    expect((await run('marks', '--name', object.name, '--kind=Widget', '--lift')).code).toBe(0);
    expect(markOf(await object.read())).toBeUndefined();
  });
});
