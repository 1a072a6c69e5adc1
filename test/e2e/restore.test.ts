import { once } from 'node:events';
import { createServer } from 'node:http';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, times } from '../support/actors.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { ConfigMap, Gadget, Secret, Widget } from '../support/kinds.js';
import { condition } from '../support/objects.js';
import { scratchFile, until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes } = inject('tools');
const spec = { size: 1, zone: 'a', network: { vpc: 'main' } };
const loseNetwork = { spec: { size: 2, network: null } };

describe.skipIf(!kubernetes)('restore, after a clobber in dry-run mode,', () => {
  let cluster, lane;
  beforeAll(async () => {
    cluster = await sharedCluster();
    lane = await guardedNamespace(cluster, 'lab', {
      policy: 'unmask: [{ kinds: [Widget, Gadget, ConfigMap, PodDisruptionBudget], paths: ["**"] }]',
    });
  });

  async function clobbered(fields, clobber, kind = Widget, name?) {
    const object = lane.object(kind, name);
    await object.person().create(fields);
    await (typeof clobber === 'function' ? clobber(object) : object.controller('careless').merge(clobber));
    const { id } = await until(() => lane.findings(object)[0]);
    const restore = (...args) =>
      patchguard([
        'restore',
        scratchFile('log', lane.guard.stdout),
        '--id',
        id,
        '--kubeconfig',
        cluster.kubeconfig,
        ...args,
      ]);
    return { object, restore };
  }
  const refusal = (why) => ({ code: 1, stdout: expect.stringContaining(why), stderr: expect.any(String) });

  test('shows its plan, says what would undo it, sends it with --apply, and then has nothing to do', async () => {
    const { object, restore } = await clobbered(
      { spec: { ...spec, hosts: ['a'] } },
      { spec: { size: 2, network: null, hosts: [] } },
    );
    const { stdout, stderr } = await restore();
    expect(stdout).toContain('  - spec.hosts: []\n  + spec.hosts:\n  +   - (masked)\n');
    expect(stderr).toMatch(/Nothing stops \S+careless from doing it again. To stop it: patchguard protect /);
    expect((await restore('--show-values')).stdout).toContain('  + spec.network:\n  +   vpc: main\n');
    expect((await object.read()).spec.network).toBeUndefined();
    expect((await restore('--apply')).code).toBe(0);
    expect((await object.read()).spec).toEqual({ ...spec, size: 2, hosts: ['a'] });
    expect(await restore('--apply')).toMatchObject({ code: 0, stdout: expect.stringContaining('1 already there') });
  });

  test('finds list items by key after the list has moved', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, disk: { size: name } }));
    const { object, restore } = await clobbered(
      { spec: { size: 1, parts: [a, b, c] } },
      { spec: { size: 2, parts: [{ name: 'b' }, { name: 'c' }] } },
    );
    await object.controller('sorter').merge({ spec: { parts: [{ name: 'c' }, { name: 'new' }, { name: 'b' }] } });
    await restore('--apply', '--id=*', '--name', object.name);
    expect((await object.read()).spec.parts).toEqual([a, c, { name: 'new' }, b]);
  });

  test('brings back whole metadata maps and lists', async () => {
    const metadata = { labels: { 'example.com/team': 'blue' }, finalizers: ['example.com/a', 'example.com/b'] };
    const { object, restore } = await clobbered(
      { metadata, spec },
      { metadata: { labels: null, finalizers: null }, spec: { size: 2 } },
    );
    await restore('--apply', '--id=*', '--name', object.name);
    expect((await object.read()).metadata).toMatchObject(metadata);
    expect((await object.get()).raw).not.toContain('patchguard');
  });

  test.each([
    [Widget, '/status'],
    [Gadget, ''],
  ])('sends status where kind %# keeps it', async (kind, subresource) => {
    const clobber = async (object) => {
      await object.controller('provider').merge({ status: { conditions: [condition('Ready')] } }, subresource);
      await object.controller('careless').merge({ status: { conditions: [condition('Mine')] } }, subresource);
    };
    const { object, restore } = await clobbered({ spec }, clobber, kind);
    await restore('--apply');
    expect((await object.read()).status.conditions).toEqual([condition('Ready'), condition('Mine')]);
  });

  test('works on a built-in kind', async () => {
    const { object, restore } = await clobbered(
      { data: { 'a.conf': '1', b: '2' } },
      { data: { 'a.conf': null, b: '3' } },
      ConfigMap,
    );
    await restore('--apply');
    expect((await object.read()).data).toEqual({ 'a.conf': '1', b: '3' });
  });

  test('keeps an integer above 2^53', async () => {
    const network = '"network":{"id":9007199254740993}';
    const fields = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"large"},"spec":{"size":1,${network}}}`;
    const { object, restore } = await clobbered(fields, loseNetwork, Widget, 'large');
    await restore('--apply');
    expect((await object.get()).raw).toContain(network);
  });

  test.for([[{ vpc: 'newer' }], [{ enabled: false, keep: 0 }], [{}], [[]], ['']])(
    'leaves a newer %j alone, names it, and restores the rest',
    async ([newer]) => {
      const { object, restore } = await clobbered(
        { spec: { ...spec, a: 1, b: 2 } },
        { spec: { size: 2, zone: null, network: null } },
      );
      await object.person().merge({ spec: { network: newer } });
      expect(await restore('--apply')).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('a newer value is in the way: spec.network'),
      });
      expect((await object.read()).spec).toEqual({ ...spec, a: 1, b: 2, size: 2, network: newer });
      expect((await restore('--apply', '--path', 'spec.zone')).code).toBe(0);
    },
  );

  test('overwrites what the loss itself left behind', async () => {
    const { object, restore } = await clobbered(
      { spec: { ...spec, hosts: ['a'] } },
      { spec: { size: 2, zone: '', hosts: [] } },
    );
    expect((await restore('--apply')).code).toBe(0);
    expect((await object.read()).spec).toEqual({ ...spec, hosts: ['a'], size: 2 });
  });

  test('puts back the values that are still valid', async () => {
    const fields = {
      selector: { matchLabels: { a: 'b' } },
      minAvailable: 1,
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
    };
    const kind = { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', plural: 'poddisruptionbudgets' };
    const patch = { spec: { minAvailable: null, unhealthyPodEvictionPolicy: null, maxUnavailable: 1 } };
    const { object, restore } = await clobbered({ spec: fields }, patch, kind);
    expect(await restore('--apply')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('spec.minAvailable was refused: HTTP 422'),
    });
    const { spec: after } = await object.read();
    expect(after).toEqual({ ...fields, minAvailable: undefined, maxUnavailable: 1 });
  });

  test('gets through beside controllers that never pause', async () => {
    const parts = [{ name: 'a', url: 'a?b&c' }, { name: 'b' }];
    const { object, restore } = await clobbered(
      { spec: { ...spec, parts } },
      { spec: { size: 2, network: null, parts: [{ name: 'a', url: 'a?b&c' }, { name: 'c' }] } },
    );
    let isDone = false;
    const busy = ['one', 'two'].map(async (name) => {
      for (let turn = 0; turn < 5000 && !isDone; turn++)
        await object.controller(name).merge({ status: { [name]: turn } }, '/status');
    });
    const log = scratchFile('log', lane.guard.stdout);
    const { code, stdout } = await patchguard([
      'restore',
      log,
      '--name',
      object.name,
      '--kubeconfig',
      cluster.kubeconfig,
      '--apply',
    ]);
    isDone = true;
    await Promise.all(busy);
    expect([code, stdout]).toEqual([0, expect.stringContaining('2 restored')]);
    expect((await object.read()).spec).toEqual({ ...spec, size: 2, parts: [...parts, { name: 'c' }] });
    expect((await restore()).stdout).toContain('1 already there');
  });

  test('waits out a 429, and a second run hands back the ownership that a first could not', async () => {
    const { object } = await clobbered({ spec }, loseNetwork);
    let patches = 0;
    const refusals = { 1: [429, { 'retry-after': '1' }], 3: [500] };
    const proxy = createServer(async (incoming, outgoing) => {
      const body = Buffer.concat(await incoming.toArray()).toString() || undefined;
      const refusal = incoming.method === 'PATCH' && refusals[++patches];
      if (refusal) return outgoing.writeHead(...refusal).end();
      const { accept, 'content-type': type = 'application/json' } = incoming.headers;
      const { code, raw } = await cluster.call(incoming.method, incoming.url, body, { accept, 'content-type': type });
      outgoing.writeHead(code).end(raw);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const kubeconfig = cluster.kubeconfigFor('a', `http://127.0.0.1:${proxy.address().port}`);
    const restore = () =>
      patchguard([
        'restore',
        scratchFile('log', lane.guard.stdout),
        '--name',
        object.name,
        '--kubeconfig',
        kubeconfig,
        '--apply',
      ]);
    const owner = async () =>
      (await object.read()).metadata.managedFields.find(({ fieldsV1 }) => fieldsV1['f:spec']?.['f:network']).manager;
    expect(await restore()).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^restored.*ownership was not handed back/s),
    });
    expect([await owner(), (await restore()).code, await owner()]).toEqual(['patchguard-restore', 0, 'kubectl-create']);
    proxy.close();
  });

  test("holds one user's value back where another has since lost a newer one", async () => {
    const { object } = await clobbered({ spec }, loseNetwork);
    await object.person().merge({ spec: { network: { vpc: 'newer' } } });
    await object.controller('second').merge({ spec: { size: 3, network: null } });
    const { id } = await until(() => lane.findings(object, 'spec-clobber')[1]);
    const restore = (...args) =>
      patchguard([
        'restore',
        scratchFile('log', lane.guard.stdout),
        '--name',
        object.name,
        '--kubeconfig',
        cluster.kubeconfig,
        '--apply',
        ...args,
      ]);
    expect(await restore('--user', '*:careless')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`second has since lost a newer value at spec.network, in finding ${id}`),
    });
    expect([(await object.read()).spec.network, (await restore()).code, (await object.read()).spec.network]).toEqual([
      undefined,
      0,
      { vpc: 'newer' },
    ]);
  });

  test('names the fuller value that a stub came after, and completes the stub from it', async () => {
    const real = { vpc: 'main', subnet: 'a' };
    const { object, restore } = await clobbered({ spec: { ...spec, network: real } }, loseNetwork);
    await object.person().merge({ spec: { network: { vpc: 'main' } } });
    await object.controller('careless').merge({ spec: { size: 3, network: null } });
    const [{ id }] = await until(() => lane.findings(object, 'spec-clobber').length === 2 && lane.findings(object));
    const { stdout } = await patchguard([
      'restore',
      scratchFile('log', lane.guard.stdout),
      '--name',
      object.name,
      '--kubeconfig',
      cluster.kubeconfig,
      '--apply',
    ]);
    expect(stdout).toContain(`an earlier loss held another value of spec.network, which --id ${id} restores`);
    expect([(await restore('--apply')).code, (await object.read()).spec.network]).toEqual([0, real]);
  });

  test('refuses an object that is gone, or was made anew', async () => {
    const { object, restore } = await clobbered({ spec }, loseNetwork);
    await object.person().delete();
    expect(await restore('--apply')).toEqual(refusal('no longer exists'));
    await object.person().create({ spec: { size: 1 } });
    expect(await restore('--apply')).toEqual(refusal('made anew'));
  });

  test('gives the values back to their applier, which can then prune them', async () => {
    const clobber = async (object) => {
      await object.controller('installer').apply({ spec: { backup: { every: 'day' }, keepDays: 90 } });
      await object.controller('careless').merge({ spec: { size: 2, backup: null, keepDays: null } });
    };
    const { object, restore } = await clobbered({ spec }, clobber);
    await restore('--apply');
    const { body } = await object.controller('installer').apply({ spec: { keepDays: 90 } });
    expect(body.spec).toEqual({ ...spec, size: 2, keepDays: 90 });
  });

  test('says so where the API version is no longer served', async () => {
    const { object } = await clobbered({ spec }, loseNetwork);
    const [finding] = lane.findings(object);
    const log = scratchFile(
      'log',
      JSON.stringify({ ...finding, object: { ...finding.object, apiVersion: 'example.com/v1alpha1' } }),
    );
    expect(await patchguard(['restore', log, '--id', finding.id, '--kubeconfig', cluster.kubeconfig])).toEqual(
      refusal('does not serve Widget in example.com/v1alpha1'),
    );
  });

  test('restores a fleet with one command, goes on past a refusal, and is harmless to run again', async () => {
    const fleet = await times(23, async (at) => {
      const object = lane.object(Widget, `member-${at}`);
      await object.person().create({ spec });
      await object.controller('wiper').merge(loseNetwork);
      return object;
    });
    // An earlier loss of the same path is overtaken, and a healthy hand-off is left alone.
    await fleet[1].person().merge({ spec: { network: { vpc: 'newer' } } });
    await fleet[1].controller('wiper').merge({ spec: { size: 3, network: null } });
    await fleet[2].controller('wiper-helper').merge({ spec: { token: 'x' } });
    await fleet[2].controller('wiper').merge({ spec: { size: 3, token: null } });
    await fleet[0].person().delete();
    await until(() => lane.findings(fleet[2], 'spec-clobber').length === 2);
    const restore = (...args) =>
      patchguard([
        'restore',
        scratchFile('log', lane.guard.stdout),
        '--user',
        '*:wiper',
        '--kubeconfig',
        cluster.kubeconfig,
        ...args,
      ]);

    await until(() => fleet.every((object) => lane.findings(object).length > 0));
    const [brief, plan] = await Promise.all([restore(), restore('--all')]);
    const listed = ({ stdout }) => stdout.match(/^to restore +\w+ {2}Widget/gm).length;
    expect([listed(brief), listed(plan)]).toEqual([20, 22]);
    expect(brief.stdout).toContain('to restore: 2 more, which --all lists');
    expect(plan.stdout).toContain(
      `to restore     ${lane.findings(fleet[3])[0].id}  Widget lab/member-3  spec.network\n  + spec.network:\n  +   vpc: (masked)\n`,
    );
    expect((await fleet[3].read()).spec.network).toBeUndefined();
    expect(await restore('--apply')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/no longer exists\n.*23 findings: 22 restored, 0 already there, 1 refused\.\n$/s),
      stderr: expect.stringMatching(/Left out: \d+ info findings/),
    });
    const specs = await Promise.all(fleet.slice(1, 3).map(async (object) => (await object.read()).spec));
    expect(specs).toEqual([
      { ...spec, size: 3, network: { vpc: 'newer' } },
      { ...spec, size: 3 },
    ]);
    expect(await restore('--apply', '--name', 'member-1*')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('0 restored, 11 already there, 0 refused'),
    });
  });

  test('writes to no kind or namespace that is unguarded, unless the kind is named', async () => {
    const { object } = await clobbered({ spec }, loseNetwork);
    const [finding] = lane.findings(object);
    const elsewhere = objectIn(cluster, 'default', Widget);
    const { metadata } = (await elsewhere.person().create({ spec: { size: 1 } })).body;
    const forged = {
      ...finding,
      object: { ...finding.object, namespace: 'default', name: metadata.name, uid: metadata.uid },
    };
    const selector = {
      op: 'add',
      path: '/webhooks/0/namespaceSelector',
      value: { matchLabels: { 'kubernetes.io/metadata.name': 'lab' } },
    };
    for (const sort of ['mutating', 'validating'])
      await cluster.call(
        'PATCH',
        `/apis/admissionregistration.k8s.io/v1/${sort}webhookconfigurations/lab`,
        [selector],
        { 'content-type': 'application/json-patch+json' },
      );
    const restore = (...args) =>
      patchguard([
        'restore',
        scratchFile('log', JSON.stringify(forged)),
        '--apply',
        '--kubeconfig',
        cluster.kubeconfig,
        ...args,
      ]);
    for (const filters of [[], ['--kind=Wid*']])
      expect(await restore(...filters)).toEqual(refusal("no hook of patchguard's guards Widget in default"));
    expect([(await restore('--kind=widget')).code, (await elsewhere.read()).spec.network]).toEqual([0, spec.network]);
  });

  test('refuses redacted values', async () => {
    const { restore } = await clobbered({ data: { a: btoa('1') } }, { data: { a: null, b: btoa('2') } }, Secret);
    expect(await restore('--apply')).toEqual(refusal('the values of data.a were redacted'));
  });
});
