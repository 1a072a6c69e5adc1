import { expect, test } from 'vitest';
import { engine, verdictOf } from '../support/engine.js';
import { condition, stored, WRITER, writeOf } from '../support/objects.js';

const host = { phase: 'Ready', address: 'a', hardware: { cpus: 8 }, image: 'i' };
const conditions = ['Ready', 'Synced', 'Retrying'].map((type) => condition(type));

function replaces(from, to, options = {}) {
  const before = stored({ spec: { size: 1 }, status: from }, { keyed: options.keyed });
  return writeOf(before, (object) => Object.assign(object, { status: to }), { subresource: 'status', ...options });
}
const byOwner = (from, to) => verdictOf(replaces(from, to, { manager: 'provider' }));

test("a writer's own collapse is an error, and a warning where it looks like a reset", () => {
  const paths = 'status.address status.hardware status.image';
  expect(byOwner(host, { phase: 'New' })).toEqual([`status-drop error collapse ${paths}`]);
  expect(byOwner({ ...host, observedGeneration: 1 }, { phase: 'New', observedGeneration: 2 })).toEqual([
    `status-drop warning collapse ${paths}`,
  ]);
  expect(byOwner({ ...host, conditions }, { phase: 'New', conditions })).toEqual([
    `status-drop warning collapse ${paths}`,
  ]);
});

test.each([
  ['counters', { replicas: 2, ready: 2, available: 2, updated: 2 }, {}],
  ['failure fields', { failureReason: 'r', failureMessage: 'm', message: 'm' }, { ready: true }],
  ['the fields of one finished operation', { operation: { id: 'a', step: 'b' } }, {}],
  ['a last condition', { conditions: [condition('Retrying')] }, {}],
])('%s may all go', (_name, from, to) =>
  expect(verdictOf(replaces(from, to, { manager: 'provider', named: true }))).toEqual([]),
);

test('a message that is emptied, or leaves a surviving condition, is no loss', () => {
  const from = { note: 'waiting', conditions: [{ ...condition('Ready', 'False'), reason: 'Waiting' }] };
  expect(verdictOf(replaces(from, { note: '', conditions: [condition('Ready', 'True', 5)] }))).toEqual([]);
});

test('conditions are matched by type in an atomic list, where only a wipe is an error', () => {
  const leaves = (left) => replaces({ conditions }, { conditions: [...left, condition('Mine')] });
  expect(verdictOf(leaves(conditions.slice(0, 2)))).toEqual([
    'status-drop warning doubtful/one-thing status.conditions[type=Retrying]',
  ]);
  expect(engine()(leaves([])).findings).toMatchObject([
    {
      severity: 'error',
      message: `${WRITER} removes status.conditions[type=Ready], status.conditions[type=Synced] and status.conditions[type=Retrying] (set by provider) while setting status.conditions[type=Mine].`,
      hint: expect.stringContaining('in the list that you just read, and keep the others'),
    },
  ]);
});

test('a scalar is in doubt where the write changes other status of its owner, and a subtree is not', () => {
  expect(verdictOf(replaces(host, { phase: 'Lost', image: 'i' }))).toEqual([
    'status-drop error collateral status.hardware',
    'status-drop warning doubtful/renamed-controller status.address',
  ]);
});

test('a bare removal is a warning only where the writer is known to be another', () => {
  const { hardware, ...rest } = host;
  expect(verdictOf(replaces(host, rest))).toEqual(['status-drop info bare-removal status.hardware']);
  expect(verdictOf(replaces(host, rest, { manager: 'other', named: true }))).toEqual([
    'status-drop warning bare-removal status.hardware',
  ]);
});

test('the mutating hook passes over the half that the API server will reset', () => {
  const before = stored({ spec: { size: 1, zone: 'a' }, status: host });
  expect(
    verdictOf(
      writeOf(before, (object) => delete object.status),
      '',
      'mutate',
    ),
  ).toEqual([]);
  expect(
    verdictOf(
      writeOf(before, (object) => delete object.spec, { subresource: 'status' }),
      '',
      'mutate',
    ),
  ).toEqual([]);
});

test('status that goes in a main write, which only the API server can cause, is no loss', () => {
  const write = writeOf(stored({ spec: { size: 1 }, status: host }), (object) =>
    Object.assign(object, { spec: { size: 2 }, status: {} }),
  );
  expect(verdictOf(write)).toEqual([]);
});
