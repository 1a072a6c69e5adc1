import { describe, expect, test } from 'vitest';
import { replica } from '../support/engine.js';
import { clobber, deletionOf, stored, timeAt, WRITER } from '../support/objects.js';

const widget = (metadata = {}, spec = { size: 1 }) => stored({ metadata, spec, status: { phase: 'Ready' } });
const verdictOf = (review, policy?) =>
  replica(policy)(review).findings.map(({ severity, reason, action }) => `${severity} ${reason} ${action}`);
const owned = { ownerReferences: [{ apiVersion: 'v1', kind: 'Pool', name: 'pool', uid: 'pool' }] };
const definition = stored({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com', namespace: undefined },
  spec: { group: 'example.com', names: { kind: 'Widget' } },
});

test('a deletion is info, and keeps what it takes to create the object again', () => {
  const { findings, warnings } = replica('mode: enforce')(deletionOf(widget({ labels: { team: 'a' } })));
  expect(findings).toMatchObject([
    { rule: 'deletion', severity: 'info', action: 'logged', paths: ['spec', 'metadata.labels'], user: WRITER },
  ]);
  expect(findings[0].restore.map(({ value }) => value)).toEqual([{ size: 1 }, { team: 'a' }]);
  expect(warnings).toEqual([]);
});

test('an object with nothing in it is lost all the same', () => {
  const { findings, warnings } = replica('mode: repair')(deletionOf(stored({ apiVersion: 'v1', kind: 'ConfigMap' })));
  expect([findings, warnings]).toMatchObject([[{ action: 'logged', paths: [] }], []]);
});

test('a controller that cleans up what it made is routine', () => {
  expect(verdictOf(deletionOf(widget(owned)), 'mode: enforce')).toEqual(['info owned logged']);
});

test.each([
  ['a later DELETE of an object that waits on a finalizer', widget({ deletionTimestamp: timeAt(0) })],
  ['a Pod', stored({ apiVersion: 'v1', kind: 'Pod', spec: { nodeName: 'a' } })],
])('there is no finding for %s', (_story, object) => {
  expect(verdictOf(deletionOf(object))).toEqual([]);
});

test('an object too large to keep is recorded without its body, and says so', () => {
  const { findings, exact } = replica()(deletionOf(widget({}, { blob: 'x'.repeat(200_000) })));
  expect(findings).toMatchObject([{ withheld: 'too-large', message: expect.stringContaining('too large to keep') }]);
  expect(JSON.stringify([findings, [...exact.values()]]).length).toBeLessThan(2000);
});

test("a Secret's data is kept nowhere, and its hint promises no restore", () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"key":"c2VjcmV0"}}' };
  const secret = stored({ apiVersion: 'v1', kind: 'Secret', metadata: { annotations }, data: { key: 'c2VjcmV0' } });
  const { findings, exact } = replica()(deletionOf(secret));
  expect(findings).toMatchObject([{ withheld: 'redacted', hint: expect.stringContaining('backup') }]);
  expect(JSON.stringify([findings, [...exact.values()]])).not.toContain('c2VjcmV0');
});

test('the CRD of a guarded kind is a warning', () => {
  expect(verdictOf(deletionOf(definition), 'mode: enforce')).toEqual(['warning definition logged']);
});

describe.each(['enforce', 'repair'])('protect against deletion, in %s mode,', (mode) => {
  const policy = `{ mode: ${mode}, protect: [{ kinds: [Widget], against: [deletion] }] }`;

  test('denies each try, and says how to go on', () => {
    const judge = replica(policy);
    for (const second of [0, 1, 600])
      expect(judge(deletionOf(widget()), 'validate', second).denial).toContain(
        'annotate the object with patchguard.io/allow-deletion=true',
      );
  });

  test("covers the kind's CRD, and no other kind", () => {
    expect(verdictOf(deletionOf(definition), policy)).toEqual(['error protected denied']);
    expect(verdictOf(deletionOf(stored({ kind: 'Gadget', spec: {} })), policy)).toEqual(['info unowned logged']);
  });

  test('gives way to the annotation', () => {
    const annotated = (value) => deletionOf(widget({ annotations: { 'patchguard.io/allow-deletion': value } }));
    expect(verdictOf(annotated('true'), policy)).toEqual(['info declared logged']);
    expect(verdictOf(annotated('false'), policy)).toEqual(['error protected denied']);
  });
});

describe('after a denial', () => {
  const { oldObject } = clobber().request;
  function deleting(second, user = WRITER, policy = 'mode: enforce', writer = WRITER) {
    const judge = replica(policy);
    judge(clobber({}, { user: writer }));
    return judge(deletionOf(oldObject, { user }), 'validate', second).findings[0].action;
  }

  test('the same program may not delete the object for a minute', () => {
    expect([deleting(1), deleting(59), deleting(61)]).toEqual(['denied', 'denied', 'logged']);
  });

  test('another user may, and so may a person, and anyone in dry-run mode', () => {
    const protecting = '{ mode: enforce, protect: [{ paths: [spec.network] }] }';
    expect([deleting(1, 'other'), deleting(1, 'ana', protecting, 'ana'), deleting(1, WRITER, '')]).toEqual([
      'logged',
      'logged',
      'logged',
    ]);
  });
});
