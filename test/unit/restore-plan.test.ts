import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { Policy } from '../../src/engine/policy/policy.js';
import { changedObjects } from '../../src/tools/restore/choose.js';
import { planRestore } from '../../src/tools/restore/restore-plan.js';
import { engine, patched, storedFinding } from '../support/engine.js';
import { edited, stored, withVersion, writeOf } from '../support/objects.js';

const parts = (names) => [...names].map((name) => ({ name }));
const sets = (fields) => (object) => Object.assign(object.spec, fields);

function restore(live, finding, { others = [], policy = '', isNamed = false } = {}) {
  const choice = {
    chosen: new Set([finding]),
    isNamed,
    paths: [],
    audience: 'log',
    policy: new Policy(parsePolicy(policy, 'policy')),
  };
  const [[{ values, lacks }]] = changedObjects([finding, ...others], choice).objects;
  const { patch, obstacles } = planRestore(live, finding, values);
  return { spec: patched({ request: { object: live } }, patch).spec, why: [...obstacles, ...lacks] };
}

test.each([
  ['abc', 'ac', 'xac', 'xabc'],
  ['abc', 'ac', 'ca', 'cab'],
  ['abcd', 'ad', 'xayd', 'xabcyd'],
  ['abc', 'ac', 'c', 'bc'],
])(
  'of the list %s, left as %s and now %s, an item goes back after its old neighbour: %s',
  (from, left, now, expected) => {
    const loss = writeOf(stored({ spec: { parts: parts(from) } }), sets({ parts: parts(left) }));
    const live = edited(loss.request.object, sets({ parts: parts(now) }));
    expect(restore(live, storedFinding(loss)).spec.parts).toEqual(parts(expected));
  },
);

const spec = { size: 1, a: 1, b: 1, backup: { bucket: 'b', keep: { days: 7 } }, request: { action: 'resize' } };

test('what the policy allows stays lost, unless the finding is named', () => {
  const loss = writeOf(stored({ spec }), sets({ size: 2, backup: undefined, request: undefined }));
  const restored = (isNamed) =>
    restore(loss.request.object, storedFinding(loss), { policy: 'allow: [{ paths: [spec.request] }]', isNamed }).spec;
  expect([restored(false).backup, restored(false).request]).toEqual([spec.backup, undefined]);
  expect(restored(true).request).toEqual(spec.request);
});

test('a parent that has gone since is not made anew', () => {
  const loss = writeOf(stored({ spec }), sets({ size: 2, backup: { bucket: 'b' } }));
  const { spec: left, why } = restore(edited(loss.request.object, sets({ backup: undefined })), storedFinding(loss));
  expect([left.backup, why]).toEqual([
    undefined,
    ['the list item or map that held the value is gone: spec.backup.keep'],
  ]);
});

test('a value that was replaced and then removed stays lost', () => {
  const review = engine();
  const loss = writeOf(stored({ spec }), sets({ size: 2, backup: undefined }));
  review(loss);
  const replacing = writeOf(withVersion(loss.request.object, 11), sets({ backup: { bucket: 'new' } }), { user: 'ann' });
  const { spec: left, why } = restore(loss.request.object, storedFinding(loss), { others: review(replacing).findings });
  expect([left.backup, why]).toEqual([undefined, ['it was set again after this loss, and then removed: spec.backup']]);
});

test('a record cannot choose other metadata than rules record', () => {
  const loss = writeOf(stored({ spec }), sets({ size: 2, backup: undefined }));
  const exact = {
    paths: ['metadata.generateName'],
    restore: [{ op: 'add', path: '/metadata/generateName', value: 'x' }],
  };
  expect(restore(loss.request.object, { ...storedFinding(loss), exact }).why).toEqual([
    'the values of metadata.generateName were not of a sort that patchguard records',
  ]);
});
