import { describe, expect, test } from 'vitest';
import { engine, summary, verdictOf } from '../support/engine.js';
import { deletionOf, stored, timeAt, WRITER, withVersion, writeOf } from '../support/objects.js';

const owner = (uid, more) => ({ apiVersion: 'v1', kind: 'Thing', name: uid, uid, ...more });

function assigns(from, to, options) {
  return writeOf(
    stored({ metadata: from, spec: { size: 1 } }),
    (object) => {
      object.spec.size = 2;
      Object.assign(object.metadata, to);
    },
    options,
  );
}

test("another's labels are named by key, an empty one included", () => {
  expect(
    engine()(assigns({ labels: { team: 'blue', 'example.com/pinned': '' } }, { labels: undefined })).findings,
  ).toMatchObject([
    {
      severity: 'error',
      message: `${WRITER} removes metadata.labels.team and metadata.labels["example.com/pinned"] (set by creator) while setting spec.size.`,
      hint: expect.stringContaining('do not assign the whole map'),
    },
  ]);
});

test('one annotation may be consumed, two get a warning, and are an error only where labels go too', () => {
  const annotations = { a: '1', b: '2', 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  expect(verdictOf(assigns({ annotations }, { annotations: { a: '1' } }))).toEqual([
    'metadata-clobber info consumed metadata.annotations.b',
  ]);
  expect(verdictOf(assigns({ annotations }, { annotations: {} }))).toEqual([
    'metadata-clobber warning doubtful/annotations metadata.annotations.a metadata.annotations.b',
  ]);
  expect(verdictOf(assigns({ annotations, labels: { c: '3', d: '4' } }, { annotations: {}, labels: {} }))).toEqual([
    'metadata-clobber error collateral metadata.labels.c metadata.labels.d metadata.annotations.a metadata.annotations.b',
  ]);
});

test("a lost finalizer is an error, a warning where it was the writer's own, and nothing during deletion", () => {
  const swap = (more, options) =>
    verdictOf(assigns({ finalizers: ['a/b'], ...more }, { finalizers: ['c/d'] }, options));
  expect(swap()).toEqual(['metadata-clobber error collateral metadata.finalizers["a/b"]']);
  expect(swap({}, { manager: 'creator' })).toEqual(['metadata-clobber warning own metadata.finalizers["a/b"]']);
  expect(swap({ deletionTimestamp: timeAt(0) })).toEqual([]);
});

test('an owner may give way to a controller, or release the object, and not to another plain owner', () => {
  const becomes = (ownerReferences) => verdictOf(assigns({ ownerReferences: [owner('set')] }, { ownerReferences }));
  expect(becomes([owner('machine', { controller: true })])).toEqual([
    'metadata-clobber info new-controller metadata.ownerReferences[uid=set]',
  ]);
  expect(becomes([])).toEqual(['metadata-clobber warning doubtful/released metadata.ownerReferences[uid=set]']);
  expect(becomes([owner('backup')])).toEqual(['metadata-clobber error collateral metadata.ownerReferences[uid=set]']);
});

describe.each([
  ['a DELETE', (object, options) => deletionOf(object, options)],
  [
    "clusterctl's mark",
    (object, options) =>
      writeOf(
        object,
        ({ metadata }) =>
          Object.assign(metadata, { annotations: { 'clusterctl.cluster.x-k8s.io/delete-for-move': '' } }),
        options,
      ),
  ],
])('finalizers that are stripped from a cached copy, which does not show %s yet', (_name, begin) => {
  const cached = stored({ metadata: { finalizers: ['a/b'] }, spec: { size: 1 } });
  const strip = (object = cached) => writeOf(object, ({ metadata }) => delete metadata.finalizers);
  const after = (first, next, { second = 1, policy = '' } = {}) => {
    const judge = engine(policy);
    judge(first);
    return summary(judge(next, 'mutate', second));
  };
  const WARNING = ['metadata-clobber warning bare-removal metadata.finalizers["a/b"]'];

  test('raise no alarm', () => expect(after(begin(cached), strip())).toEqual([]));

  test("are still reported after another user's request, a dry run, a long wait, or on a newer copy", () => {
    expect(after(begin(cached, { user: 'alice' }), strip())).toEqual(WARNING);
    expect(after(begin(cached, { dryRun: true }), strip())).toEqual(WARNING);
    expect(after(begin(cached), strip(), { second: 60 })).toEqual(WARNING);
    expect(after(begin(cached), strip(withVersion(cached, 11)))).toEqual(WARNING);
  });

  test('are judged by the request alone where that could block', () => {
    expect(after(begin(cached), strip(), { policy: 'blockAt: warning' })).toEqual(WARNING);
    expect(after(begin(cached), strip(), { policy: 'protect: [{ paths: [metadata.finalizers] }]' })).toEqual([
      'metadata-clobber error protected metadata.finalizers',
    ]);
  });
});
