import { expect, test } from 'vitest';
import { parsePath } from '../../src/engine/fields/path-parser.js';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { restorableOf } from '../../src/tools/restore/restorable.js';
import { planRestore } from '../../src/tools/restore/restore-plan.js';
import { engine, patched, verdictOf } from '../support/engine.js';
import { stored, WRITER, writeOf } from '../support/objects.js';

const spec = { size: 3, zone: 'a', source: { url: 'u' } };
const dropSource = (options?) =>
  writeOf(stored({ spec }, { manager: 'helm' }), ({ spec }) => delete spec.source, {
    manager: 'helm',
    named: true,
    ...options,
  });
const PROTECTED = ['spec-clobber error protected spec.source'];

test.each([
  ['namespaces: [default]', PROTECTED],
  ['namespaces: [prod]', []],
  ['names: ["la*"]', PROTECTED],
  ['names: [other]', []],
  [`users: ["${WRITER}"]`, PROTECTED],
  ['users: [other]', []],
  ['except: { managers: [helm] }', []],
  [`except: { users: ["${WRITER}"], managers: [other] }`, []],
  ['except: { users: [other], managers: [other] }', PROTECTED],
])('protect with %s', (selector, verdict) => {
  expect(verdictOf(dropSource(), `protect: [{ paths: [spec.source], ${selector} }]`)).toEqual(verdict);
});

test("an excepted writer may remove another's value, or the parent of its own", () => {
  const except = `except: { users: ["${WRITER}"] }`;
  expect(verdictOf(dropSource({ manager: 'other' }), `protect: [{ paths: [spec.source], ${except} }]`)).toEqual([]);
  expect(verdictOf(dropSource(), `protect: [{ paths: [spec.source.url], ${except} }]`)).toEqual([]);
});

test('an empty except is refused', () => {
  expect(() => parsePolicy('protect: [{ paths: [spec.a], except: {} }]', 'p')).toThrow('name users or managers');
});

test.each([
  'spec.template.spec.infrastructureRef',
  'spec.template.spec.bootstrap',
  'spec.machineTemplate.infrastructureRef',
  'spec.machineTemplate.spec.infrastructureRef',
])('Cluster API keeps %s', (path) => {
  const holding = (value) => parsePath(path).reduceRight((inner, key) => ({ [key]: inner, other: 'x' }), value).spec;
  const before = stored({ apiVersion: 'controlplane.cluster.x-k8s.io/v1beta2', spec: holding({ name: 'n' }) });
  const review = writeOf(before, (object) => Object.assign(object, { spec: holding(undefined) }), {
    manager: 'creator',
  });
  expect(verdictOf(review)).toEqual([`spec-clobber error protected ${path}`]);
});

test('an endpoint is protected whole once it has a host, and not before', () => {
  const zeroes = (host) =>
    verdictOf(
      writeOf(
        stored({
          apiVersion: 'cluster.x-k8s.io/v1beta1',
          spec: { ...spec, controlPlaneEndpoint: { host, port: 6443 } },
        }),
        ({ spec }) => Object.assign(spec.controlPlaneEndpoint, { host: '', port: 0 }),
      ),
    );
  expect([zeroes('api'), zeroes('')]).toEqual([['spec-clobber error protected spec.controlPlaneEndpoint'], []]);
});

function restored(review, policy, live = review.request.object) {
  const [finding] = engine(policy)(review).findings;
  return patched({ request: { object: live } }, planRestore(live, finding, restorableOf(finding).values).patch).spec;
}

test('restore puts back a protected number that went to zero, and leaves a zero that was set since', () => {
  expect(
    restored(
      writeOf(stored({ spec }), ({ spec }) => Object.assign(spec, { size: 0 })),
      'protect: [{ paths: [spec.size] }]',
    ),
  ).toEqual(spec);
  const dropped = writeOf(stored({ spec }), ({ spec }) => Object.assign(spec, { zone: 'b', size: undefined }));
  expect(restored(dropped, '', stored({ spec: { size: 0 } }))).toEqual({ size: 0 });
});

test('restore tells member 1 of a set from a field called 1', () => {
  const loses = (from, to) =>
    writeOf(stored({ spec: { ...spec, ids: from } }, { keyed: { ids: [] } }), ({ spec }) =>
      Object.assign(spec, { zone: 'b', ids: to }),
    );
  expect(restored(loses([0, 1, 2], [0, 2]), '').ids).toEqual([0, 1, 2]);
  expect(restored(loses({ 0: 0, 1: 1 }, { 0: 0 }), '').ids).toEqual({ 0: 0, 1: 1 });
});
