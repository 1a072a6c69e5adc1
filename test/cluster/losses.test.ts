import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { times, userOf } from '../support/actors.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { ConfigMap, Deployment, Gadget, Region, Secret, Service, Widget } from '../support/kinds.js';
import { condition } from '../support/objects.js';
import { jsonLines } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');
const spec = { size: 1, zone: 'a', network: { vpc: 'main' } };
const clobber = { spec: { size: 2, network: null } };
const PROTECTED = [
  '*.network',
  'spec.quota',
  '**.containers[name=proxy]',
  'status.conditions[type=Ready]',
  'data.signing',
];
const ownership = ({ metadata }, manager) => metadata.managedFields.find((entry) => entry.manager === manager).fieldsV1;

describe.skipIf(!kubernetes)('losses on a real API server', () => {
  let cluster, dryRun, enforce, repair, validating;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const selector = 'request.kind.kind == "Region" || (has(request.namespace) && request.namespace == "dry-run")';
    [dryRun, enforce, repair, validating] = await Promise.all([
      guardedNamespace(cluster, 'dry-run', { selector }),
      guardedNamespace(cluster, 'enforce', { mode: 'enforce' }),
      guardedNamespace(cluster, 'repair', {
        mode: 'repair',
        policy: JSON.stringify({ protect: [{ paths: PROTECTED }] }),
      }),
      guardedNamespace(cluster, 'validating', { mode: 'enforce', hooks: ['validate'] }),
    ]);
  });

  async function created(lane, kind, fields) {
    const object = lane.object(kind);
    await object.controller('creator').create(fields);
    return object;
  }

  test('dry-run lets the write land and records it once in each of the four ways', async () => {
    const widget = await created(dryRun, Widget, { spec });
    const response = await widget.controller('lander').merge(clobber);
    expect([response.code, response.body.spec]).toEqual([200, { size: 2, zone: 'a' }]);
    expect(response.warning.match(/spec-clobber: /g)).toHaveLength(1);

    await expect
      .poll(() => dryRun.events(widget))
      .toMatchObject([
        { type: 'Warning', reason: 'SpecClobber', action: 'Logged', regarding: { uid: response.body.metadata.uid } },
      ]);
    const findings = dryRun.findings(widget);
    expect(findings).toMatchObject([
      {
        user: userOf('lander'),
        manager: 'lander',
        owners: ['creator'],
        masked: [{ path: 'spec.network', value: { vpc: '(masked)' } }],
      },
    ]);
    expect(
      await dryRun.guard.metric(
        'patchguard_findings_total',
        'rule="spec-clobber"',
        'kind="Widget"',
        'action="logged"',
        'lander',
      ),
    ).toBe(1);
    const annotations = jsonLines(readFileSync(cluster.auditLog, 'utf8')).map(
      (entry) => entry.annotations?.['validate.patchguard.io/spec-clobber'],
    );
    expect(annotations).toContain(
      `id=${findings[0].id} severity=error reason=collateral action=logged paths=spec.network`,
    );
  });

  test("a cluster-scoped object's Event goes to the default namespace", async () => {
    const region = await created(dryRun, Region, { spec });
    await region.controller('addon').merge(clobber);
    await expect.poll(() => cluster.events('default', region.name)).toHaveLength(1);
  });

  test('enforce denies each attempt, with one finding and one Event series for all of them', async () => {
    const widget = await created(enforce, Widget, { spec });
    const attempt = () => widget.controller('retrier').merge(clobber);
    const first = await attempt();
    await expect.poll(() => enforce.events(widget)).toHaveLength(1);
    const codes = [first, ...(await times(3, attempt))].map(({ code }) => code);
    expect([codes, (await widget.read()).spec]).toEqual([[403, 403, 403, 403], spec]);
    await expect.poll(() => enforce.events(widget)).toMatchObject([{ action: 'Denied', series: { count: 4 } }]);
    await expect.poll(() => enforce.findings(widget).reduce((sum, { repeats = 1 }) => sum + repeats, 0)).toBe(4);
    expect(enforce.findings(widget).filter(({ repeats }) => !repeats)).toHaveLength(1);
    expect(await enforce.guard.metric('patchguard_findings_total', 'retrier', 'spec-clobber')).toBe(4);
  });

  test('a loss of thousands of paths still makes a warning and an Event that the API server takes', async () => {
    const keys = Array.from({ length: 3000 }, (_, index) => [`key-${'k'.repeat(100)}-${index}`, 'v']);
    const widget = await created(dryRun, Widget, { spec: Object.fromEntries(keys) });
    const { warning } = await widget
      .controller('c'.repeat(120))
      .jsonPatch([{ op: 'replace', path: '/spec', value: { size: 1 } }]);
    expect(warning).toMatch(/and 299\d more.*allow-removal/);
    await expect.poll(() => dryRun.events(widget)).toMatchObject([{ note: expect.stringMatching(/and 299\d more/) }]);
  });

  test('the validating hook alone denies too', async () => {
    const widget = await created(validating, Widget, { spec });
    expect((await widget.controller('addon').merge(clobber)).body.message).toContain(
      'denied the request: spec-clobber: ',
    );
  });

  test('a dry run gets its verdict and leaves no record', async () => {
    const widget = await created(enforce, Widget, { spec });
    expect((await widget.controller('rehearser', { dryRun: 'All' }).merge(clobber)).code).toBe(403);
    await widget.controller('addon').merge(clobber);
    await expect.poll(() => enforce.findings(widget).map(({ user }) => user)).toEqual([userOf('addon')]);
  });

  test('repair gives the value back to its owner, so that the next loss is caught too', async () => {
    const widget = await created(repair, Widget, { spec: { ...spec, parts: [{ name: 'a' }, { name: 'b' }] } });
    const before = await widget.read();
    for (const port of [1, 2]) {
      const { body } = await widget.controller('addon').merge({ spec: { port, network: null, parts: [] } });
      expect(body.spec).toEqual({ ...before.spec, port });
      expect(ownership(body, 'creator')).toEqual(ownership(before, 'creator'));
      expect(ownership(body, 'addon')).toEqual({ 'f:spec': { 'f:port': {} } });
    }
  });

  test('repair and its finding keep an integer above 2^53', async () => {
    const widget = repair.object(Widget, 'large');
    const quota = '"quota":{"bytes":9007199254740993}';
    await widget
      .person()
      .create(`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"large"},"spec":{"a":1,${quota}}}`);
    expect((await widget.controller('addon').merge({ spec: { a: 2, quota: null } })).raw).toContain(quota);
    await expect.poll(() => repair.guard.stdout).toContain('{"bytes":9007199254740993}');
  });

  test('repair puts containers and conditions back on built-in and custom kinds', async () => {
    const labels = { app: 'a' };
    const containers = [
      { name: 'proxy', image: 'p' },
      { name: 'shipper', image: 's' },
    ];
    const deployment = await created(repair, Deployment, {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
    });
    const { body } = await deployment
      .controller('addon')
      .merge({ spec: { template: { spec: { containers: [{ name: 'main', image: 'm2' }] } } } });
    expect(body.spec.template.spec.containers).toMatchObject([...containers, { name: 'main', image: 'm2' }]);

    const widget = await created(repair, Widget, { spec });
    await widget
      .controller('provider')
      .merge({ status: { conditions: [condition('Ready'), condition('Synced')] } }, '/status');
    const status = await widget.controller('addon').merge({ status: { conditions: [condition('Mine')] } }, '/status');
    expect(status.body.status.conditions.map(({ type }) => type)).toEqual(['Ready', 'Synced', 'Mine']);
  });

  test('status is guarded on a kind that has no status subresource', async () => {
    const gadget = await created(repair, Gadget, { spec, status: { phase: 'Up', network: { id: 'n' } } });
    const { body } = await gadget.controller('addon').merge({ status: { agent: 'seen', network: null } });
    expect(body.status).toEqual({ phase: 'Up', network: { id: 'n' }, agent: 'seen' });
  });

  test("a Secret's values reach no output", async () => {
    const value = btoa('correct-horse-battery');
    const secret = await created(repair, Secret, { data: { signing: value, admin: value } });
    const response = await secret.controller('addon').merge({ data: { signing: null, admin: null, other: btoa('x') } });
    expect(response.body.data.signing).toBe(value);
    await expect.poll(() => repair.events(secret)).toHaveLength(1);
    const metrics = await (await repair.guard.probe('/metrics')).text();
    const said = [
      repair.guard.stdout,
      repair.guard.stderr,
      response.warning,
      JSON.stringify(await repair.events(secret)),
      metrics,
    ].join();
    expect(said).toContain('data.signing');
    expect(said).not.toMatch(new RegExp(`${value}|correct-horse`));
  });

  test("what the API server clears as a Service's type changes is not held against the writer", async () => {
    const service = await created(enforce, Service, {
      spec: { type: 'LoadBalancer', ports: [{ port: 80, nodePort: 30080 }] },
    });
    await service
      .controller('balancer')
      .merge({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } } }, '/status');
    const { code, body, warning } = await service.person('script').merge({ spec: { type: 'ClusterIP' } });
    expect([code, body.status, warning]).toEqual([200, { loadBalancer: {} }, '']);
  });

  test('ports that are renumbered under their old names are left alone', async () => {
    const ports = (first) => ['a', 'b'].map((name, at) => ({ name, port: first + at }));
    const service = await created(repair, Service, { spec: { ports: ports(80) } });
    const { body, warning } = await service.controller('addon').merge({ spec: { ports: ports(90) } });
    expect([body.spec.ports, warning]).toMatchObject([ports(90), '']);
  });

  test('everyday kubectl work passes in enforce mode', async () => {
    const service = await created(enforce, Service, { spec: { ports: [{ name: 'web', port: 80 }] } });
    const map = await created(enforce, ConfigMap, {
      metadata: { labels: { a: '1', b: '2' } },
      data: { a: '1', b: '2' },
    });
    const deployment = enforce.object(Deployment);
    const replacement = JSON.stringify({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: service.name },
      spec: { ports: [{ name: 'web', port: 81 }] },
    });
    for (const args of [
      ['label', 'configmap', map.name, 'a-', 'b-', 'c=3'],
      ['patch', 'configmap', map.name, '--type=merge', '-p', '{"data":{"a":null,"c":"3"}}'],
      ['replace', '-f', '-'],
      ['create', 'deployment', deployment.name, '--image=one'],
      ['set', 'env', `deployment/${deployment.name}`, 'A=1'],
      ['set', 'env', `deployment/${deployment.name}`, 'A-', 'B=2'],
      ['scale', `deployment/${deployment.name}`, '--replicas=0'],
    ]) {
      expect(await cluster.kubectl(['-n', 'enforce', ...args], replacement)).toMatchObject({ code: 0, stderr: '' });
    }
  });
});
