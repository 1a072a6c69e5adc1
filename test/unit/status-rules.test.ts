import { expect, test } from 'vitest';
import { engine, verdictOf } from '../support/engine.js';
import { condition, reviewOf, stored, WRITER, writeOf } from '../support/objects.js';

const before = stored({
  spec: { size: 1 },
  status: { observedGeneration: 4, conditions: [condition('Ready', 'True', 30)] },
});
const statusWrite = (fields) =>
  writeOf(before, ({ status }) => Object.assign(status, fields), { subresource: 'status' });
const mainWrite = (fields, options?) =>
  reviewOf(before, { ...before, status: { ...before.status, ...fields } }, options);

test('status-rollback names what moves backwards', () => {
  expect(
    engine()(statusWrite({ observedGeneration: 3, conditions: [condition('Ready', 'False', 10)] })).findings,
  ).toMatchObject([
    {
      rule: 'status-rollback',
      message: `${WRITER} moves status.observedGeneration and status.conditions[type=Ready].lastTransitionTime backwards.`,
    },
  ]);
});

test('status-rollback compares instants, not text', () => {
  const later = { ...condition('Ready'), lastTransitionTime: '2026-01-01T09:00:00-02:00' };
  expect(verdictOf(statusWrite({ observedGeneration: 10, conditions: [later] }))).toEqual([]);
});

test('status-discarded names what will be thrown away, less zero values', () => {
  expect(engine()(mainWrite({ poweredOn: true, failed: false }), 'mutate').findings).toMatchObject([
    {
      rule: 'status-discarded',
      message: `${WRITER} sends status.poweredOn in a write to the main resource, so the API server throws that away.`,
    },
  ]);
});

test('older status on a main write is no rollback, and from a GitOps tool nothing at all', () => {
  expect(
    verdictOf(mainWrite({ observedGeneration: 1 }, { fieldManager: 'kustomize-controller' }), '', 'mutate'),
  ).toEqual([]);
});

test('the default that stands in for the status of a replaced manifest is not discarded status', () => {
  const read = { ...before, metadata: { ...before.metadata, creationTimestamp: '2026-01-01T10:00:00Z' } };
  const sends = ({ metadata }) =>
    verdictOf(reviewOf(read, { ...read, metadata, status: { storedVersions: ['v1'] } }), '', 'mutate');
  expect(sends(before)).toEqual([]);
  expect(sends(read)).toEqual(['status-discarded warning main-resource-write status.storedVersions']);
});
