import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, times, userOf } from '../support/actors.js';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition, awaitPublished, definitionOf, integer, struct, text } from '../support/definitions.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { ConfigMap, Widget } from '../support/kinds.js';
import { ROOT, scratchFile, until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes } = inject('tools');
const spec = { size: 1, zone: 'a', tier: 'b' };
const RELEASED = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/store-v1/mark.json'), 'utf8'));
const markOf = ({ metadata }) => metadata.managedFields?.find(({ manager }) => manager === 'patchguard-mark');
const managersOf = ({ metadata }) => (metadata.managedFields ?? []).map(({ manager }) => manager).sort();

describe.skipIf(!kubernetes)('marks', () => {
  let cluster, lane;
  const run = (...args) => patchguard([...args, '--kubeconfig', cluster.kubeconfig]);
  beforeAll(async () => {
    cluster = await sharedCluster();
    lane = await guardedNamespace(cluster, 'repair', { mode: 'repair' });
    await cluster.createNamespace('unguarded');
  });

  /** A kind of its own with two versions, once the guard has both schemas. */
  async function twoVersions(kind) {
    const fields = struct({ size: integer, zone: text, tier: text });
    const definition = definitionOf('example.com', kind, { v1: fields, v1alpha1: fields });
    const known = await lane.guard.metric('patchguard_schema_kinds');
    await applyDefinition(cluster, definition);
    await awaitPublished(cluster, definition);
    await until(async () => (await lane.guard.metric('patchguard_schema_kinds')) >= known + 2);
    const [current, old] = ['v1', 'v1alpha1'].map((version) => ({
      apiVersion: `example.com/${version}`,
      kind,
      plural: definition.spec.names.plural,
    }));
    const upgrade = (change) => {
      change(definition.spec.versions);
      return applyDefinition(cluster, definition);
    };
    const dropOld = async () => {
      await upgrade((versions) => versions.pop());
      await until(async () => (await cluster.call('GET', `/apis/${old.apiVersion}/${old.plural}`)).code === 404);
    };
    return { current, old, upgrade, dropOld };
  }

  /** An applied object with the entry that a release wrote for an old version. */
  async function markedByRelease(namespace, kind) {
    const object = objectIn(cluster, namespace, kind);
    await object.controller('installer').apply({ spec });
    succeeded(await object.person().jsonPatch([{ op: 'add', path: '/metadata/managedFields/0', value: RELEASED }]));
    return object;
  }
  const applies = async (object) => (await object.controller('installer').apply({ spec: { ...spec, tier: 'c' } })).code;

  test('of a repair or a restore through an old version do no harm once that is dropped', async () => {
    const { current, old, dropOld } = await twoVersions('Site');
    const [repaired, restored] = [lane.object(current), lane.object(current)];
    for (const object of [repaired, restored]) await object.person().create({ spec });
    await lane
      .object(old, repaired.name)
      .controller('careless')
      .merge({ spec: { size: 2, zone: null } });
    await repaired.person().merge({ spec: { size: 3 } }); // with this, no real entry names the old version
    await lane
      .object(old, restored.name)
      .controller('careless')
      .merge({ spec: { zone: null } });
    const { id } = await until(() => lane.findings(restored)[0]);
    expect((await run('restore', scratchFile('log', lane.guard.stdout), '--id', id, '--apply')).code).toBe(0);
    await dropOld();
    for (const object of [repaired, restored])
      expect([markOf(await object.read()).apiVersion, await applies(object)]).toEqual([current.apiVersion, 200]);
  });

  test('of a release still bind, and move on, also once their version is gone', async () => {
    const { current, old, dropOld } = await twoVersions('Depot');
    const [early, late] = [await markedByRelease('repair', current), await markedByRelease('repair', current)];
    const repeat = await lane
      .object(old, early.name)
      .controller('careless')
      .merge({ spec: { zone: null } });
    expect([repeat.body.spec.zone, markOf(repeat.body)]).toEqual([
      'a',
      { ...RELEASED, apiVersion: current.apiVersion },
    ]);
    await dropOld();
    expect([await applies(early), await applies(late)]).toEqual([200, 500]);
    const label = (query?) => late.controller('labeller', query).merge({ metadata: { labels: { a: 'b' } } });
    await until(async () => markOf((await label({ dryRun: 'All' })).body));
    const { body } = await label();
    expect([managersOf(body), await applies(late)]).toEqual([['installer', 'patchguard-mark'], 200]);
  });

  test('do not name a newer version that a rollback has dropped, though /openapi/v3 still lists it', async () => {
    const { current, upgrade } = await twoVersions('Dock');
    const object = lane.object(current);
    await object.controller('installer').apply({ spec });
    const marked = async () =>
      markOf((await object.controller('careless', { dryRun: 'All' }).merge({ spec: { size: 2, zone: null } })).body)
        .apiVersion;
    await upgrade((versions) => versions.push({ ...versions[1], name: 'v2' }));
    await expect.poll(marked).toBe('example.com/v2');
    await upgrade((versions) => versions.pop());
    await expect.poll(marked).toBe('example.com/v1');
  });

  test('fail doctor in a version that is deprecated or gone, until they are lifted', async () => {
    const { current, upgrade, dropOld } = await twoVersions('Yard');
    const object = await markedByRelease('unguarded', current);
    const diagnosis = async () => /^(\w+) +marks: (.*)/m.exec((await run('doctor')).stdout).slice(1);
    expect((await diagnosis())[0]).toBe('ok');
    await upgrade((versions) => Object.assign(versions[1], { deprecated: true }));
    expect(await diagnosis()).toEqual(['failed', '1 of yards.example.com in v1alpha1, which is deprecated']);
    await dropOld();
    expect(await diagnosis()).toEqual(['failed', '1 of yards.example.com in v1alpha1, which is no longer served']);
    expect((await run('marks', '--kind', 'Yard', '--lift')).code).toBe(0);
    expect([managersOf(await object.read()), await applies(object), (await diagnosis())[0]]).toEqual([
      ['installer'],
      200,
      'ok',
    ]);
  });

  test('are listed, and lifted for one user or all, and the writer is then free', async () => {
    const fleet = await times(3, async (at) => {
      const object = lane.object(Widget, `fleet-${at}`);
      await object.person().create({ spec: { ...spec, tokens: { hunter2: 1 }, plan: 'c' } });
      await object.controller('first').merge({ spec: { size: 2, zone: null } });
      await object.controller('second').merge({ spec: { size: 3, tier: null, tokens: { hunter2: null } } });
      return object;
    });
    const listing = async () =>
      (await run('marks', '--name', 'fleet-1')).stdout
        .split('\n')
        .slice(1, -1)
        .map((line) => line.split(/ {2,}/));
    const second = ['Widget/repair/fleet-1', 'example.com/v1', userOf('second'), 'spec.tier and spec.tokens'];
    expect(await listing()).toEqual([
      ['Widget/repair/fleet-1', 'example.com/v1', userOf('first'), 'spec.zone'],
      second,
    ]);
    expect(await run('marks', '--user', '*:first', '--lift')).toMatchObject({
      code: 0,
      stderr: 'Lifted the marks of 3 objects.\n',
    });
    expect(await listing()).toEqual([second]);
    expect((await fleet[0].controller('first').merge({ spec: { zone: null } })).body.spec.zone).toBeUndefined();
    await run('marks', '--kind', 'widget', '--lift');
    expect(await run('marks', '--kind', 'widget')).toEqual({ code: 0, stdout: '', stderr: 'No marks match.\n' });
    expect(managersOf(await fleet[1].read())).toEqual(['kubectl-create', 'second']);
  });

  test('are lifted where no other entry is left', async () => {
    const object = objectIn(cluster, 'unguarded', ConfigMap);
    await object.person().create({});
    await object.person().merge({ metadata: { managedFields: [{ ...RELEASED, apiVersion: 'v1' }] } });
    expect(managersOf(await object.read())).toEqual(['patchguard-mark']);
    await run('marks', '--kind', 'ConfigMap', '--lift');
    expect(managersOf(await object.read())).toEqual([]);
  });
});
