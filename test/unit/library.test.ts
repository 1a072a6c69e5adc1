import { expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { clobber } from '../support/objects.js';

const { createGuard } = library;
const { oldObject } = clobber().request;

test('the package exports one function', () => expect(Object.keys(library)).toEqual(['createGuard']));

test("check takes a client's model, with its Dates and undefined fields", () => {
  const before = { ...oldObject, spec: { ...oldObject.spec, since: new Date(0) } };
  const after = { ...before, spec: { ...before.spec, size: 2, network: undefined } };
  const guard = createGuard({ mode: 'enforce' });
  expect(guard.check(before, after, { user: 'operator', fieldManager: 'mine', now: new Date(0) })).toMatchObject({
    allowed: false,
    denial: expect.stringMatching(
      /^spec-clobber: operator removes spec.network \(set by creator\) while setting spec.size\./,
    ),
    findings: [{ time: '1970-01-01T00:00:00.000Z' }],
  });
  expect(guard.check(before, after, { fieldManager: 'creator' })).toMatchObject({ allowed: true, findings: [] });
});

test('review answers as either hook, or as both, under a policy given as text or as data', () => {
  expect(
    ['mutate', 'validate', undefined].map(
      (stage) => createGuard({ policy: 'mode: enforce' }).review(clobber(), { stage }).allowed,
    ),
  ).toEqual([false, false, false]);
  expect(
    createGuard({ policy: { mode: 'repair', protect: [{ paths: ['spec.network'] }] } }).review(clobber()).patch[0],
  ).toEqual({
    op: 'add',
    path: '/spec/network',
    value: { vpc: 'main' },
  });
});

test('bad input throws with its cause', () => {
  expect(() => createGuard({ mode: 'enforse' })).toThrow('did you mean "enforce"');
  expect(() => createGuard().review({})).toThrow('kind must be AdmissionReview');
  expect(() => createGuard().check({}, {})).toThrow('needs apiVersion, kind and metadata.name');
});
