import { expect, test } from 'vitest';
import { engine, patched, verdictOf } from '../support/engine.js';
import { reviewOf, stored, timeAt, WRITER } from '../support/objects.js';

const reference = { apiVersion: 'v1', kind: 'Thing', name: 'a', uid: 'a' };
const before = stored({ metadata: { ownerReferences: [reference] }, spec: { size: 1 }, status: { phase: 'Up' } });

function restamped(change = () => {}, options = {}) {
  const after = structuredClone(before);
  after.metadata.managedFields[0].time = timeAt(9);
  after.metadata.managedFields.reverse();
  change(after);
  return reviewOf(before, after, options);
}

test.each([
  ['annotations', {}],
  ['finalizers', []],
  ['ownerReferences', [{ ...reference, controller: null }]],
])('%s: %j is patched into the stored object', (key, value) => {
  const review = restamped(({ metadata }) => Object.assign(metadata, { [key]: value }));
  const { findings, patch, warnings } = engine('mode: enforce')(review, 'mutate');
  expect(findings).toMatchObject([
    {
      action: 'repaired',
      message: `${WRITER} changes nothing but an empty value in metadata.${key}. Such a write still raises resourceVersion and wakes every watcher.`,
    },
  ]);
  expect(patched(review, patch)).toEqual(before);
  expect(warnings).toEqual([]);
});

test('times alone are recorded only once the API server has failed to undo them', () => {
  const review = restamped();
  const early = engine('mode: enforce')(review, 'mutate');
  expect([early.findings, patched(review, early.patch)]).toEqual([[], before]);
  expect(verdictOf(review)).toEqual(['timestamp-only warning times-only metadata.managedFields']);
});

test.each([
  ['an empty map in spec', ({ spec }) => Object.assign(spec, { firewall: {} })],
  ['a null in spec', ({ spec }) => Object.assign(spec, { firewall: null })],
  ['new ownership', ({ metadata }) => Object.assign(metadata.managedFields[0].fieldsV1, { 'f:more': {} })],
  ['other metadata', ({ metadata }) => Object.assign(metadata, { deletionGracePeriodSeconds: 0 })],
])('%s is a real change', (_name, change) => {
  expect(engine('mode: enforce')(restamped(change), 'mutate').patch).toBeUndefined();
  expect(verdictOf(restamped(change))).toEqual([]);
});

test('an identical object is no finding', () =>
  expect(verdictOf(reviewOf(before, structuredClone(before)))).toEqual([]));

test('the validating hook only logs it, unless the policy says deny', () => {
  expect(engine('mode: enforce')(restamped())).toMatchObject({ denial: undefined, findings: [{ action: 'logged' }] });
  expect(engine('{ mode: enforce, rules: { timestamp-only: deny } }')(restamped()).denial).toMatch(/^timestamp-only: /);
});
