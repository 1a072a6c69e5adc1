import { describe, expect, test } from 'vitest';
import { withTextHidden, withValuesShown } from '../../src/engine/findings/hide-text.js';
import { restorableOf } from '../../src/tools/restore/restorable.js';
import { engine, storedFinding, verdictOf } from '../support/engine.js';
import { stored, writeOf } from '../support/objects.js';

const keyed = { env: 'name', tokens: 'name', flags: ['name', 'value'], mounts: 'path', args: [] };
const writeLosing = (lost, left = {}) =>
  writeOf(stored({ spec: { size: 1, a: 1, b: 1, ...lost } }, { keyed }), (object) =>
    Object.assign(object, { spec: { size: 2, a: 1, b: 1, ...left } }),
  );
const findingFor = (lost, policy?, left?) => engine(policy)(writeLosing(lost, left)).findings[0];
const storedFor = (lost, policy?, left?) => storedFinding(writeLosing(lost, left), policy);
const shownOf = (part, policy?) => {
  const { masked, restore } = findingFor({ part }, policy);
  return (masked ?? restore)[0].value;
};
const M = '(masked)';

test.each([
  ['text', { url: 'u', args: ['-v'], empty: '' }, { url: M, args: [M], empty: '' }],
  ['numbers and flags', { port: 80, on: true, none: null }],
  ['names', { ref: { apiVersion: 'a.io/v1', kind: 'K', namespace: 'n', name: 'x' }, labels: { 'a.io/b': 'c' } }],
  ['an image', { image: `example.com:5000/app:1@sha256:${'9f'.repeat(32)}` }],
  ['a name that is no word', { name: 'a b', image: 'u:p@host/a', kind: 'https://h/x' }, { name: M, image: M, kind: M }],
  ['what lies under a harmless name', { image: { pull: 'x' }, name: ['x'] }, { image: { pull: M }, name: [M] }],
  ['keys that are no names', { 'https://u:p@h': 1, 'a b': 2, 'a.b/c': 3 }, { '*': 1, '*2': 2, 'a.b/c': 3 }],
  ['what mask covers', { tokens: { abc: true, name: 'x' }, pin: 1234 }, { tokens: { '*': true, '*2': M }, pin: M }],
  ["a masked list's names", { pullSecrets: [{ name: 'a', ttl: 5 }] }, { pullSecrets: [{ name: 'a', '*': M }] }],
  ['a pair that is named as a credential', { name: 'DB_PASSWORD', value: 1234 }, { name: 'DB_PASSWORD', value: M }],
])('how a finding shows %s', (_name, part, expected = part) => {
  expect(shownOf(part)).toEqual(expected);
});

test('mask outranks what is harmless, unmask outranks mask, and redact outranks all', () => {
  const part = { name: 'a', note: 'b c' };
  const entry = (list) => `${list}: [{ paths: [spec.part] }]`;
  expect(shownOf(part, 'mask: [{ paths: ["**.name"] }]')).toEqual({ name: M, note: M });
  expect(shownOf(part, `{ ${entry('mask')}, ${entry('unmask')} }`)).toEqual(part);
  expect(shownOf(part, `{ ${entry('unmask')}, redact: [{ paths: ["**.note"] }] }`)).toEqual({ name: 'a', note: M });
  expect(shownOf(part, 'builtIn: false')).toEqual({ name: M, note: M });
});

describe.each([
  ['spec.tokens.*', { tokens: { hunter2: true, b: true } }, { tokens: { b: true } }],
  ['spec.hosts.*', { hosts: { 'u:hunter2@h': 1, b: 1 } }, { hosts: { b: 1 } }],
  ['spec.args[*]', { args: ['hunter2', '-v'] }, { args: ['-v'] }],
  ['spec.mounts[path=*]', { mounts: [{ path: '/a/hunter2' }, { path: 'b' }] }, { mounts: [{ path: 'b' }] }],
  ['spec.tokens[name=a]', { tokens: [{ name: 'a', id: 'hunter2' }, { name: 'b' }] }, { tokens: [{ name: 'b' }] }],
  [
    'spec.flags[name=a][value=*]',
    {
      flags: [
        { name: 'a', value: 'hunter2' },
        { name: 'b', value: 'x' },
      ],
    },
    { flags: [{ name: 'b', value: 'x' }] },
  ],
])('the path %s', (path, from, to) => {
  test('hides the credential, which the store keeps', () => {
    const { exact, ...finding } = storedFor(from, undefined, to);
    expect(finding.paths).toEqual([path]);
    expect([finding, exact].map((each) => JSON.stringify(each).includes('hunter2'))).toEqual([false, true]);
  });

  test('blocks that same write, and its repeat, once it is protected', () => {
    const review = engine(`{ mode: enforce, blockAt: protected, protect: [{ paths: ['${path}'] }] }`);
    for (const _try of [1, 2]) expect(review(writeLosing(from, to), 'mutate').denial).toContain(`protects ${path}`);
  });
});

test("a lost item's neighbour is hidden as the item would be", () => {
  const [lost, kept] = [{ path: 'a' }, { path: '/b/hunter2' }];
  expect(JSON.stringify(findingFor({ mounts: [kept, lost] }, undefined, { mounts: [kept] }))).not.toContain('hunter2');
});

describe('a value with hidden text', () => {
  const backup = { enabled: true, bucket: 'nightly', login: { password: 'hunter2' } };

  test('does not come back from the log as a stub, and comes back whole from the store', () => {
    expect(restorableOf(findingFor({ backup }))).toEqual({
      values: [],
      lacks: 'the values of spec.backup were hidden in the log, and only the store has them',
    });
    expect(restorableOf(storedFor({ backup }))).toMatchObject({ values: [{ value: backup }], lacks: '' });
  });

  test('comes back less what is redacted', () => {
    const finding = storedFor({ backup }, 'redact: [{ paths: ["**.password"] }]');
    expect(JSON.stringify(finding)).not.toContain('hunter2');
    expect(restorableOf(finding).values[0].value).toEqual({ enabled: true, bucket: 'nightly' });
  });

  test('is hidden again when a log that shows it is read, and can still be restored from there', () => {
    const { exact: _exact, ...shown } = withValuesShown(storedFor({ backup, 'u:hunter2@h': 1 }));
    expect(shown.restore[0].value).toEqual(backup);
    const { exact, ...hidden } = withTextHidden({ ...shown, message: `it removes ${shown.paths.join()}` });
    expect(JSON.stringify(hidden)).not.toMatch(/hunter2|nightly/);
    expect(restorableOf({ ...hidden, exact }).values.map(({ value }) => value)).toEqual([backup, 1]);
  });

  test('stays hidden where such a log cut a path off inside a key', () => {
    const shown = { ...withValuesShown(storedFor({ backup })), sets: ['spec.args["user,hunter2'] };
    expect(JSON.stringify(withTextHidden(shown).sets)).not.toMatch(/user|hunter2/);
  });

  test('keeps its spelling in the message of such a log, where nothing in its path is hidden', () => {
    const shown = withValuesShown(storedFor({ backup }));
    const path = 'metadata.finalizers["orphan"]';
    expect(withTextHidden({ ...shown, paths: [path], message: `it removes ${path}` }).message).toContain(path);
  });
});

describe('a Secret', () => {
  const before = stored({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { finalizers: ['a.io/b'] },
    data: { key: 'aHVudGVyMg==', b: 'eA==' },
  });

  test('has its data kept nowhere, whatever the policy', () => {
    const review = writeOf(before, ({ data }) => delete data.key);
    const finding = storedFinding(review, '{ builtIn: false, unmask: [{ paths: ["**"] }] }');
    expect(finding).toMatchObject({ paths: ['data.key'], withheld: 'redacted' });
    expect(JSON.stringify(finding)).not.toContain('aHVudGVyMg');
  });

  test('has its data hidden in a log that shows it, whatever was read before', () => {
    const logged = (kind) => ({
      ...findingFor({ part: 1 }),
      textHidden: undefined,
      object: { apiVersion: 'v1', kind },
      paths: ['data.port'],
      restore: [{ op: 'add', path: '/data/port', value: 5432 }],
    });
    const read = ['Service', 'Secret', 'Service'].map((kind) => withTextHidden(logged(kind)));
    expect(read.map(({ masked, restore }) => (masked ?? restore)[0].value)).toEqual([5432, M, 5432]);
  });

  test("has metadata like any other object's", () => {
    const review = writeOf(before, ({ metadata }) => delete metadata.finalizers);
    expect(verdictOf(review)).toEqual(['metadata-clobber warning bare-removal metadata.finalizers["a.io/b"]']);
    expect(restorableOf(storedFinding(review))).toMatchObject({ values: [{ value: 'a.io/b' }], lacks: '' });
  });
});

test('a copy of the object stays out of the store where it is known as one, or holds a redacted field', () => {
  const policy = 'redact: [{ paths: [spec.activation] }]';
  const copied = (spec, key = 'example.com/previous') =>
    JSON.stringify(storedFor({ template: { annotations: { [key]: JSON.stringify({ spec }) } } }, policy));
  expect(copied({ activation: 'hunter2' })).not.toContain('hunter2');
  for (const key of ['kapp.k14s.io/original', 'kubectl.kubernetes.io/last-applied-configuration'])
    expect(copied({ other: 'hunter2' }, key)).not.toContain('hunter2');
  expect(copied({ other: 'harmless' })).toContain('harmless');
});
