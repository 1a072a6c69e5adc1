import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn } from '../support/actors.js';
import { succeeded } from '../support/control-plane.js';
import { ConfigMap, Gadget, Widget } from '../support/kinds.js';
import { condition, edited, stored } from '../support/objects.js';
import { until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');

const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const text = { type: 'string' };
const keyedBy = (...keys) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
  items: { ...open, required: keys, properties: Object.fromEntries(keys.map((key) => [key, text])) },
});

/** A kind whose schema says what the options `keyed` and `atomic` say. */
const Router = {
  apiVersion: 'example.com/v1',
  kind: 'Router',
  plural: 'routers',
  options: { keyed: { ports: ['protocol', 'port'], zones: [], conditions: 'type' }, atomic: ['selector'] },
  properties: {
    spec: {
      ...open,
      properties: {
        ports: keyedBy('protocol', 'port'),
        zones: { type: 'array', 'x-kubernetes-list-type': 'set', items: text },
        selector: { ...open, 'x-kubernetes-map-type': 'atomic' },
      },
    },
    status: { ...open, properties: { conditions: keyedBy('type') } },
  },
};

const updates = (manager, change, subresource?) => ({ manager, change, subresource });
const sets = (manager, fields) => updates(manager, ({ spec }) => Object.assign(spec, structuredClone(fields)));
const labels = (manager, fields) => updates(manager, ({ metadata }) => Object.assign(metadata, fields));
const reports = (manager, status) => updates(manager, (object) => Object.assign(object, { status }), 'status');
const applies = (manager, manifest) => ({ manager, manifest });

const spec = { size: 1, network: { vpc: 'main', dns: { zone: 'a' } } };
const owner = (uid, more?) => ({ apiVersion: 'v1', kind: 'Thing', name: uid, uid, ...more });
const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: 'i' }));
const port = (number, more?) => ({ port: number, protocol: 'TCP', ...more });

/** Each row: what `creator` creates, or nothing where the first write is an apply; then the writes. */
const TABLE = {
  'a changed value changes hands, and its parents do not': [
    { spec },
    sets('tuner', { size: 2, network: { vpc: 'main', dns: { zone: 'b' }, mtu: 9000 } }),
    sets('creator', { size: 3 }),
  ],
  'an equal value stays with its owner': [{ spec }, sets('tuner', spec)],
  'a removal takes ownership away and gives none': [
    { spec },
    sets('tuner', { extra: { a: 1 } }),
    sets('cleaner', { network: { dns: {} } }),
    sets('cleaner', { extra: undefined }),
  ],
  'empty values are owned, and stay so when another fills a map': [
    { spec: { map: {}, list: [], parts: [], off: false, text: '', nothing: null } },
    sets('tuner', { map: { a: 1 }, list: [1], parts: [a] }),
    sets('cleaner', { map: {}, list: [], parts: [] }),
  ],
  'a value changes its type': [
    { spec: { ...spec, list: [1] } },
    sets('tuner', { size: { min: 1 }, network: 'default', list: { a: 1 } }),
  ],
  'a list is atomic, though its items have names or types': [
    { spec: { users: [a, b], nested: { parts: [a] } }, status: { conditions: [condition('Ready')] } },
    sets('tuner', { users: [a, b, c] }),
    reports('addon', { conditions: [condition('Ready'), condition('Mine')] }),
  ],
  'spec.parts is keyed, and lists inside it are not': [
    { spec: { parts: [a, { ...b, env: [{ name: 'x' }], limits: { cpu: 1 } }] } },
    sets('tuner', { parts: [c, { ...b, image: 'j', env: [{ name: 'x' }, { name: 'y' }] }, a] }),
    sets('cleaner', { parts: [a, c] }),
  ],
  'labels, annotations, finalizers and owners': [
    { metadata: { labels: { a: '1' }, finalizers: ['a.io/x'], ownerReferences: [owner('one')] }, spec },
    labels('tuner', { labels: { a: '1', b: '' }, annotations: { 'a.io/b': 'c' }, finalizers: ['a.io/x', 'a.io/y'] }),
    labels('adopter', { ownerReferences: [owner('one', { controller: true }), owner('two')] }),
    labels('cleaner', { labels: {}, finalizers: ['a.io/y'], ownerReferences: undefined }),
  ],
  'keys that are special to JavaScript or to paths': [
    { spec: JSON.parse('{"__proto__": {"a": 1}, "constructor": [1], ".": {"x/y~z": 1}, "": 1}') },
    sets('tuner', { constructor: [2], '.': { 'p.q': 2 } }),
  ],
  'one manager has an entry for each subresource': [
    { spec, status: { phase: 'Up' } },
    reports('creator', { phase: 'Up', host: { id: 'h' } }),
    reports('addon', {}),
  ],
  'a main write moves no ownership of status': [
    { spec, status: { phase: 'Up', host: { id: 'h' } } },
    updates('tuner', (object) => Object.assign(object, { spec: { size: 2 }, status: { phase: 'Down' } })),
  ],
  'a status write moves no ownership of spec, and owns the labels that it sent': [
    { spec, status: { phase: 'Up' } },
    updates(
      'addon',
      (object) => {
        Object.assign(object, { spec: { size: 2 }, status: { phase: 'Down' } });
        object.metadata.labels = { a: '1' };
      },
      'status',
    ),
  ],
  'an apply owns no declared parent': [
    undefined,
    applies('gitops', {
      metadata: { labels: { a: '1' }, finalizers: ['a.io/x'], ownerReferences: [owner('one')] },
      spec: { ...spec, empty: {}, users: [a], parts: [a, b] },
    }),
  ],
  'an apply of equal values shares them, until one changes': [
    { spec: { ...spec, parts: [a, b] } },
    applies('gitops', { spec: { size: 1, network: { vpc: 'main' }, parts: [b] } }),
    applies('backup', { spec: { size: 1 } }),
    sets('tuner', { size: 2 }),
    sets('cleaner', { network: undefined }),
  ],
  'a forced apply takes what it changes': [{ spec }, applies('gitops', { spec: { network: { vpc: 'other' } } })],
  'an apply prunes what is its alone': [
    undefined,
    applies('gitops', { metadata: { labels: { a: '1' } }, spec: { ...spec, zone: 'a', parts: [a, b] } }),
    applies('backup', { spec: { zone: 'a' } }),
    applies('gitops', { spec: { size: 1, parts: [b, a] } }),
    applies('backup', { spec: { zone: 'a', parts: [c] } }),
    applies('gitops', { spec: { size: 1 } }),
  ],
  "an apply prunes its item or undeclared map with another's field inside": [
    undefined,
    applies('gitops', { spec: { size: 1, network: { vpc: 'main' }, parts: [a, b] } }),
    sets('tuner', { network: { vpc: 'main', mtu: 9000 }, parts: [a, { ...b, cpu: 1 }] }),
    applies('gitops', { spec: { size: 1, parts: [a] } }),
  ],
  'one manager has an entry for each operation': [
    { spec },
    applies('creator', { spec: { size: 1, zone: 'a' } }),
    sets('creator', { zone: 'b' }),
  ],
  'an applied empty map of metadata is owned': [{ spec }, applies('gitops', { metadata: { annotations: {} }, spec })],
};

const CASES = [
  ...Object.entries(TABLE).map(([name, row]) => [name, Widget, ...row]),
  [
    'status is ordinary content without its subresource',
    Gadget,
    { spec },
    updates('provider', (object) => Object.assign(object, { status: { phase: 'Up' } })),
    updates('addon', (object) => Object.assign(object, { status: { phase: 'Down' } })),
  ],
  [
    "a ConfigMap's data",
    ConfigMap,
    { data: { a: '1', b: '2' } },
    updates('tuner', (object) => Object.assign(object, { data: { a: '1', c: '3' } })),
    applies('gitops', { data: { a: '1', d: '4' } }),
  ],
  [
    'the options keyed and atomic',
    Router,
    { spec: { ports: [port('80')], zones: ['a'], selector: { a: '1' } }, status: { conditions: [condition('Ready')] } },
    sets('tuner', {
      ports: [port('80', { name: 'web' }), port('81')],
      zones: ['b', 'a'],
      selector: { a: '1', b: '2' },
    }),
    reports('addon', { conditions: [condition('Ready', 'False'), condition('Mine')] }),
    applies('gitops', { spec: { ports: [port('81')], zones: ['a', 'c'], selector: { c: '3' } } }),
  ],
];

/** The order of entries follows their times. Whether an entry has a time at all does not. */
const ownership = ({ metadata }) =>
  Object.fromEntries(
    metadata.managedFields.map(({ time, ...entry }) => [
      [entry.manager, entry.operation, entry.subresource].join('/'),
      { ...entry, hasTime: time !== undefined },
    ]),
  );
const content = ({ metadata, spec, data }) => ({ labels: metadata.labels, spec, data });

describe.skipIf(!kubernetes)('made-up managedFields are those of a real API server', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const { kind, plural, properties } = Router;
    const definition = structuredClone(Widget.definition);
    definition.metadata.name = `${plural}.example.com`;
    definition.spec.names = { kind, plural };
    definition.spec.versions[0].schema.openAPIV3Schema.properties = properties;
    succeeded(await cluster.call('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition));
    await until(async () => (await cluster.call('GET', `/apis/example.com/v1/${plural}`)).code === 200);
  });

  test.each(CASES)('%s', async (_name, { options, ...kind }, fields, ...writes) => {
    const real = objectIn(cluster, 'default', kind);
    let made = stored({ apiVersion: kind.apiVersion, kind: kind.kind, ...fields }, options);
    if (fields) {
      const { status, ...rest } = fields;
      await real.controller('creator').create(rest);
      if (status) succeeded(await real.controller('provider').merge({ status }, '/status'));
      expect(ownership(made)).toEqual(ownership(await real.read()));
    }
    for (const [at, { manager, change, subresource, manifest }] of writes.entries()) {
      const client = real.controller(manager);
      const { body } = succeeded(
        await (manifest ? client.apply(manifest) : client.update(change, subresource && '/status')),
      );
      made = manifest
        ? edited(made, (last) => Object.assign(last, { metadata: {} }, manifest), {
            ...options,
            manager,
            operation: 'Apply',
          })
        : edited(made, change, { ...options, manager, subresource });
      expect(ownership(made), `write ${at + 1}`).toEqual(ownership(body));
      if (manifest) expect(content(made), `write ${at + 1}`).toEqual(content(body));
    }
  });
});
