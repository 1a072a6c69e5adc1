import { beforeAll, describe, expect, inject, test } from 'vitest';
import { succeeded } from '../support/control-plane.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { ConfigMap, Deployment, Gadget, Machine, Widget } from '../support/kinds.js';
import { condition } from '../support/objects.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');
const spec = { size: 1, zone: 'a', tier: 'b', keepDays: 90 };
const made =
  (fields, status?, subresource = '/status') =>
  async (object) => {
    await object.person().create(fields);
    if (status) succeeded(await object.controller('provider').merge({ status }, subresource));
  };
const pods = (...names) => ({
  template: { metadata: { labels: { a: 'b' } }, spec: { containers: names.map((name) => ({ name, image: name })) } },
});

/** The first reason, the kind, the set-up, and the merge patch that the writer keeps sending. */
const WRITES = [
  ['collateral', 'a scalar', Widget, made({ spec }), { spec: { port: 1, keepDays: null } }],
  [
    'collateral',
    'labels',
    ConfigMap,
    made({ metadata: { labels: { team: 'blue', cost: 'a' } } }),
    { metadata: { labels: { team: null, cost: null } }, data: { a: '1' } },
  ],
  [
    'collateral',
    'a finalizer',
    Widget,
    made({ metadata: { finalizers: ['a/b'] }, spec }),
    { metadata: { finalizers: ['c/d'] } },
  ],
  [
    'collateral',
    'containers',
    Deployment,
    made({ spec: { selector: { matchLabels: { a: 'b' } }, ...pods('proxy', 'shipper') } }),
    { spec: { minReadySeconds: 1, ...pods('main') } },
  ],
  [
    'collateral',
    'atomic conditions',
    Widget,
    made({ spec }, { conditions: [condition('A'), condition('B')] }),
    { status: { conditions: [condition('C')] } },
    '/status',
  ],
  [
    'collateral',
    'status with no subresource',
    Gadget,
    made({ spec }, { host: { id: 'h' }, phase: 'Up' }, ''),
    { status: { seen: 'yes', host: null } },
  ],
  ['collapse', 'data', ConfigMap, made({ data: { a: '1', b: '2' } }), { data: { a: null, b: null, c: '3' } }],
  ['protected', 'a providerID', Machine, made({ spec: { ...spec, providerID: 'p' } }), { spec: { providerID: null } }],
  [
    'deployed',
    'an applied scalar',
    Widget,
    async (object) => {
      await object.controller('kustomize-controller').apply({ spec });
      await object.controller('careless').merge({ spec: { port: 1 } });
    },
    { spec: { keepDays: null } },
  ],
  // The old owner keeps its claim on the list, and wrote within the same second.
  [
    'collateral',
    'a keyed list',
    Widget,
    made({ spec: { ...spec, parts: [{ name: 'a' }] } }),
    { spec: { port: 1, parts: [] } },
  ],
];

describe.skipIf(!kubernetes)('a writer that repeats', () => {
  let enforce, repair;
  beforeAll(async () => {
    const cluster = await sharedCluster();
    // One path of each write, so that the repair has to put the rest back unasked.
    const paths = [
      'spec.keepDays',
      'metadata.labels.team',
      'metadata.finalizers["a/b"]',
      '**.containers[name=proxy]',
      'status.conditions[type=A]',
      'status.host',
      'data.a',
      'spec.parts',
      'spec.accounts.*',
    ];
    [enforce, repair] = await Promise.all([
      guardedNamespace(cluster, 'enforce', { mode: 'enforce' }),
      guardedNamespace(cluster, 'repair', { mode: 'repair', policy: JSON.stringify({ protect: [{ paths }] }) }),
    ]);
  });

  test.for(WRITES)(
    '%s: %s is denied each time, or repaired with nothing stored for the repeat',
    async ([reason, _what, kind, setUp, patch, subresource]) => {
      const [denied, repaired] = [enforce.object(kind), repair.object(kind)];
      const send = (object) => object.controller('careless').merge(patch, subresource);
      await Promise.all([denied, repaired].map(setUp));
      expect([(await send(denied)).code, (await send(denied)).code]).toEqual([403, 403]);

      const first = succeeded(await send(repaired));
      await expect.poll(() => enforce.findings(denied)[0]).toMatchObject({ reason, action: 'denied' });
      await expect.poll(() => repair.findings(repaired)[0]).toMatchObject({ reason: 'protected', action: 'repaired' });
      expect(first.raw).not.toContain('patchguard');
      const again = await send(repaired);
      expect([again.raw, again.warning]).toEqual([first.raw, expect.stringContaining('were put back')]);
    },
  );

  test('a loss that makes the object invalid is explained and recorded, in place of a bare 422', async () => {
    const deployment = enforce.object(Deployment);
    const sidecar = { name: 'proxy', image: 'p', restartPolicy: 'Always', readinessProbe: { tcpSocket: { port: 80 } } };
    const { template } = pods('main');
    const fields = {
      selector: { matchLabels: { a: 'b' } },
      template: { ...template, spec: { ...template.spec, initContainers: [sidecar] } },
    };
    await deployment.person().create({ spec: fields });
    const { code, body } = await deployment.controller('careless').update(({ spec }) => {
      spec.minReadySeconds = 1;
      delete spec.template.spec.initContainers[0].restartPolicy;
    });
    expect([code, body.message]).toEqual([403, expect.stringContaining('initContainers[name=proxy].restartPolicy')]);
    await expect.poll(() => enforce.findings(deployment)).toMatchObject([{ action: 'denied', bug: 'old-types' }]);
  });

  test('a repair finds the list item that an integer above 2^53 identifies', async () => {
    const widget = repair.object(Widget, 'ledger');
    const accounts = '"accounts":[9007199254740992,9007199254740993';
    await widget
      .person()
      .create(
        `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"ledger"},"spec":{"a":1,${accounts}]}}`,
      );
    const { raw } = await widget.controller('careless').merge({ spec: { a: 2, accounts: [1] } });
    expect(raw).toContain(accounts);
  });
});
