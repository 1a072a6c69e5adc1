import { expect, test } from 'vitest';
import { SchemaStore } from '../../src/io/schemas/schema-store.js';

/** It defines the kind Thing, with the URL for a default. */
function documentAt(url) {
  const [version, group = ''] = url.split('?')[0].split('/').reverse();
  const Thing = {
    default: url,
    properties: { metadata: { $ref: 'meta.ObjectMeta' } },
    'x-kubernetes-group-version-kind': [{ group, version, kind: 'Thing' }],
  };
  return JSON.stringify({ components: { schemas: { Thing } } });
}

function setUp(urls) {
  const cluster = { urls, groups: 'all', broken: [], fetched: [], failures: [], missing: [] };
  const unlessBroken = async (what, value) =>
    cluster.broken.includes(what) ? Promise.reject(new Error('down')) : value;
  const api = {
    guardedGroups: () => unlessBroken('groups', cluster.groups),
    index: () => unlessBroken('index', new Map(Object.entries(cluster.urls))),
    document(url) {
      cluster.fetched.push(url);
      if (cluster.hanging === url) return new Promise(() => {});
      return unlessBroken(url, { url, text: documentAt(url) });
    },
  };
  const store = new SchemaStore(api, {
    refreshed: ({ missing }) => Object.assign(cluster, { missing }),
    failed: (...failure) => cluster.failures.push(failure),
  });
  const refreshAt = async (...seconds) => {
    for (const second of seconds) await store.refresh(second * 1000);
  };
  return { store, cluster, refreshAt, loaded: (apiVersion) => store.of(apiVersion, 'Thing')?.default };
}

test('only guarded documents are fetched, and again only when their hash changes', async () => {
  const { cluster, refreshAt, loaded } = setUp({ v1: 'v1?1', 'a/v1': 'a/v1?1', 'b/v1': 'b/v1?1' });
  cluster.groups = new Set(['', 'a']);
  await refreshAt(0, 3);
  cluster.urls['a/v1'] = 'a/v1?2';
  cluster.broken = ['groups'];
  await refreshAt(6, 9);
  expect(cluster.fetched).toEqual(['v1?1', 'a/v1?1', 'a/v1?2']);
  expect(['v1', 'a/v1', 'b/v1'].map(loaded)).toEqual(['v1?1', 'a/v1?2', undefined]);
});

test('a failure leaves the last good schema, and names what has none', async () => {
  const { cluster, refreshAt, loaded } = setUp({ 'a/v1': 'a/v1?1' });
  await refreshAt(0);
  Object.assign(cluster, { urls: { 'a/v1': 'a/v1?2', 'b/v1': 'b/v1?1' }, broken: ['a/v1?2', 'b/v1?1'] });
  await refreshAt(3);
  cluster.broken = ['index'];
  await refreshAt(6);
  expect([loaded('a/v1'), cluster.missing]).toEqual(['a/v1?1', ['b/v1']]);
  expect(cluster.failures).toEqual([
    ['cannot load a/v1: down', true],
    ['cannot load b/v1: down', false],
    ['cannot read /openapi/v3: down', true],
  ]);
  cluster.broken = [];
  await refreshAt(9);
  expect([loaded('a/v1'), cluster.missing]).toEqual(['a/v1?2', []]);
});

test('a document that keeps failing is asked for less and less, until it changes', async () => {
  const { cluster, refreshAt, loaded } = setUp({ 'a/v1': 'a/v1?1' });
  cluster.broken = ['a/v1?1'];
  await refreshAt(0, 3, 6, 9, 12, 15);
  expect(cluster.fetched).toHaveLength(3);
  cluster.urls['a/v1'] = 'a/v1?2';
  await refreshAt(18);
  expect(loaded('a/v1')).toBe('a/v1?2');
});

test('a group version is forgotten only once it stays out of the index', async () => {
  const { cluster, refreshAt, loaded } = setUp({ 'a/v1': 'a/v1?1' });
  await refreshAt(0);
  cluster.urls = {};
  await refreshAt(3, 6);
  expect(loaded('a/v1')).toBe('a/v1?1');
  await refreshAt(9);
  expect(loaded('a/v1')).toBeUndefined();
});

test('a document that hangs holds up no later refresh, and is not asked for twice', async () => {
  const { store, cluster, loaded } = setUp({ 'a/v1': 'a/v1?1', 'b/v1': 'b/v1?1' });
  await store.start();
  cluster.hanging = 'a/v1?2';
  cluster.urls['a/v1'] = cluster.hanging;
  await expect.poll(() => cluster.fetched).toContain('a/v1?2');
  cluster.urls['b/v1'] = 'b/v1?2';
  await expect.poll(() => loaded('b/v1')).toBe('b/v1?2');
  expect([loaded('a/v1'), cluster.fetched.length]).toEqual(['a/v1?1', 4]);
});
