import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, times, userOf } from '../support/actors.js';
import { startControlPlane } from '../support/control-plane.js';
import { endlessApply, staleMergePatch } from '../support/incidents.js';
import { Widget } from '../support/kinds.js';
import { jsonLines, scratchFile, until } from '../support/processes.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes } = inject('tools');
const spec = { size: 1, zone: 'a', network: { vpc: 'main' } };
const auditRules = [
  { level: 'None', users: ['system:apiserver'] },
  { level: 'Metadata', namespaces: ['metadata'] },
  { level: 'RequestResponse', namespaces: ['unmanaged'], omitManagedFields: true },
  { level: 'RequestResponse', verbs: ['create', 'update', 'patch', 'delete'] },
];

describe.skipIf(!kubernetes)('replay of an audit log that the API server wrote', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startControlPlane(kubernetes, { auditRules });
    for (const namespace of ['metadata', 'unmanaged']) await cluster.createNamespace(namespace);
  });

  async function created(namespace = 'default') {
    const widget = objectIn(cluster, namespace, Widget);
    await widget.person().create({ spec });
    return widget;
  }

  /** Replays the object's entries, less those of the controller `unlogged`, as if the policy had left it out. */
  async function replay(object, isListed = ({ reason }) => reason !== 'overwritten') {
    const marker = await created();
    const lines = await until(() => {
      const log = readFileSync(cluster.auditLog, 'utf8');
      return log.includes(`"${marker.name}"`) && log.split('\n');
    });
    const kept = lines.filter((line) => line.includes(`"name":"${object.name}"`) && !line.includes(userOf('unlogged')));
    const { stdout, stderr } = await patchguard([
      'replay',
      scratchFile('audit.log', kept.join('\n')),
      '--output=jsonl',
      '--mode=enforce',
    ]);
    return { findings: jsonLines(stdout).filter(isListed), stderr };
  }

  test('finds an overwrite, and a delete and create', async () => {
    const widget = await created();
    await widget.controller('tuner').merge({ spec: { size: 2 } });
    await widget.controller('job').delete();
    await widget.controller('job').create({ spec: { size: 2 } });
    const rules = (await replay(widget, () => true)).findings.map(({ rule, severity }) => `${rule} ${severity}`);
    expect(rules).toEqual(['overwrite info', 'deletion info', 'recreate warning']);
  });

  test.each([
    ['a merge patch', (client) => client.merge({ spec: { size: 2, network: null } })],
    ['a JSON patch', (client) => client.jsonPatch([{ op: 'replace', path: '/spec', value: { size: 2, zone: 'a' } }])],
    ['an update', (client) => client.update((object) => Object.assign(object, { spec: { size: 2, zone: 'a' } }))],
  ])('finds the loss in %s, and not in its dry run', async (_name, clobber) => {
    const widget = await created();
    await clobber(widget.controller('rehearser', { dryRun: 'All' }));
    await clobber(widget.controller('careless'));
    expect(await replay(widget)).toMatchObject({
      findings: [
        {
          rule: 'spec-clobber',
          action: 'denied',
          user: userOf('careless'),
          paths: ['spec.network'],
          masked: [{ value: { vpc: '(masked)' } }],
        },
      ],
      stderr: '',
    });
  });

  test.each([
    ['a patch', (client) => client.merge({ status: { phase: 'Up' } }, '/status')],
    ['an update', (client) => client.update(({ status }) => Object.assign(status, { phase: 'Up' }), '/status')],
  ])('does not blame %s for what an unlogged write removed', async (_name, write) => {
    const widget = await created();
    await widget.controller('provider').merge({ status: { host: { id: 1 }, zone: 'a' } }, '/status');
    await widget.controller('unlogged').merge({ status: { host: null } }, '/status');
    await write(widget.controller('innocent'));
    expect(await replay(widget)).toEqual({
      findings: [],
      stderr: expect.stringContaining('1 update was not judged, since another write may lie between'),
    });
  });

  test('does not pair across a deletion', async () => {
    const widget = await created();
    await widget.controller('unlogged').delete();
    await widget.controller('unlogged').create({ spec: { size: 1 } });
    await widget.controller('innocent').merge({ spec: { size: 2 } });
    expect(await replay(widget)).toEqual({
      findings: [],
      stderr: expect.stringContaining('for lack of an earlier version'),
    });
  });

  test("takes an applier's pruning for its own, and finds its endless apply", async () => {
    const object = objectIn(cluster, 'default', endlessApply.kind);
    await object.controller('addon').apply({ spec: { kubeConfigSecret: 'lab', agent: { replicas: 1 } } });
    await endlessApply.play(object);
    const { findings, stderr } = await replay(object);
    expect([new Set(findings.map(({ rule }) => rule)), stderr]).toEqual([
      new Set(['timestamp-only', 'write-loop']),
      '',
    ]);
  });

  test('explains a 409 where it has the objects', async () => {
    const machine = objectIn(cluster, 'default', staleMergePatch.kind);
    await staleMergePatch.play(machine);
    expect((await replay(machine)).findings).toMatchObject([
      { reason: 'other-writer', owners: ['placement'], paths: ['spec.failureDomain', 'spec.providerID'] },
      { reason: 'same-copy' },
      { repeats: expect.any(Number) },
    ]);
  });

  test('at the Metadata level finds bursts, passes over ownership conflicts, and says what it cannot show', async () => {
    const widget = await created('metadata');
    const copy = await widget.read();
    await widget.controller('careless').merge({ spec: { size: 2, network: null } });
    await times(5, () => widget.controller('slow').put(copy));
    const manifest = JSON.stringify({
      apiVersion: copy.apiVersion,
      kind: copy.kind,
      metadata: { name: widget.name },
      spec: { size: 3 },
    });
    expect((await cluster.kubectl(['-n', 'metadata', 'apply', '--server-side', '-f', '-'], manifest)).stderr).toContain(
      'conflict',
    );
    const { findings, stderr } = await replay(widget);
    expect(new Set(findings.map(({ rule, user }) => `${rule} ${user}`))).toEqual(
      new Set(['stale-write', 'conflict-burst'].map((rule) => `${rule} ${userOf('slow')}`)),
    );
    expect(stderr).toContain('shows conflicts, but no losses, loops or fights');
  });

  test('with managedFields left out raises no false error', async () => {
    const widget = await created('unmanaged');
    await widget.person().merge({ spec: { size: 2, network: null } });
    expect(await replay(widget)).toMatchObject({
      findings: [{ severity: 'warning' }],
      stderr: expect.stringContaining('omitManagedFields'),
    });
  });
});
