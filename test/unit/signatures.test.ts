// Each no to one of the three questions, beside the write that differs in that alone and is an error.
import { describe, expect, test } from 'vitest';
import { DOUBTS } from '../../src/engine/loss/signature.js';
import { engine, summary, verdictOf } from '../support/engine.js';
import { condition, edited, stored, withVersion, writeOf } from '../support/objects.js';

const spec = { size: 1, zone: 'a', tier: 'b', image: 'c', plan: 'd' };
const account = (name, namespace = 'controllers') => `system:serviceaccount:${namespace}:${name}`;
const reference = (uid, more?) => ({ apiVersion: 'v1', kind: 'Thing', name: uid, uid, ...more });
const rules = { of: () => ({ fields: new Map([['spec', { rules: [['min', 'max']] }]]) }) };

/** `from` and `to` are merged over the spec, or put in place of metadata's sections or the status. */
function judged({
  from = { spec: { net: { vpc: 'a' } } },
  to = { spec: { net: undefined } },
  sets = { size: 2 },
  owner,
  writer,
  kind,
  before = (object) => object,
}) {
  const object = stored({ ...kind, ...from, spec: { ...spec, ...from.spec } }, owner);
  const change = (after) => {
    if (to.status) after.status = to.status;
    else Object.assign(after.spec, sets, to.spec);
    Object.assign(after.metadata, to.metadata);
  };
  const review = writeOf(before(object), change, {
    ...owner,
    manager: 'guest',
    subresource: to.status && 'status',
    ...writer,
  });
  return engine('', {}, rules)(review).findings.map(({ severity, doubt, bug }) => `${severity} ${doubt ?? bug}`);
}

const inSpec = (from, to, more?) => ({ from: { spec: from }, to: { spec: to }, ...more });
const inMetadata = (from, to, more?) => ({ from: { metadata: from }, to: { metadata: to }, ...more });
const inStatus = (from, to) => ({
  from: { status: { phase: 'Up', ...from } },
  to: { status: { phase: 'Up', seen: 'yes', ...to } },
});
const labels = { a: '1', b: '2' };
const net = { vpc: 'a', dns: 'b' };
const addedBy = (manager) => (object) => edited(object, ({ spec }) => Object.assign(spec, { net }), { manager });

/** The doubt, the write in which it holds, the bug, and what makes that write an error. */
const CASES = [
  ['unnamed', inMetadata({ labels }, { labels: {} }, { sets: {} }), 'assigned-whole', { writer: { named: true } }],
  ['stand-in', { owner: { manager: 'velero-server' } }, 'old-types', { owner: { manager: 'backup-server' } }],
  [
    'kin',
    inSpec({ net, dns: 'a' }, { net: undefined, dns: undefined }, { owner: { manager: 'guest-server' } }),
    'old-types',
    { owner: {} },
  ],
  ['atomic', inSpec({ net }, { net: { vpc: 'a' } }, { owner: { atomic: ['net'] } }), 'old-types', { owner: {} }],
  ['renamed-controller', inStatus({ host: 'a' }, { phase: 'Down' }), 'old-types', inStatus({ host: 'a' }, {})],
  ['deploy-tool', { writer: { manager: 'helm' } }, 'old-types', { writer: {} }],
  ['replace', { writer: { manager: 'kubectl-replace' } }, 'old-types', { writer: {} }],
  ['manual', { writer: { manager: 'k9s' } }, 'old-types', { writer: {} }],
  [
    'kubernetes',
    { writer: { user: account('job-controller', 'kube-system') } },
    'old-types',
    { writer: { user: account('dns-controller', 'kube-system') } },
  ],
  ['author', { from: {}, before: addedBy('other'), writer: { manager: 'creator' } }, 'old-types', { writer: {} }],
  ['replaced-whole', inSpec({ net }, { net: 'default' }), 'old-types', inSpec({ net }, { net: undefined })],
  [
    'annotations',
    inMetadata({ annotations: labels }, { annotations: {} }),
    'assigned-whole',
    inMetadata({ labels }, { labels: {} }),
  ],
  [
    'annotations',
    inSpec({ pod: { annotations: labels } }, { pod: {} }),
    'old-types',
    inSpec({ pod: { limits: labels } }, { pod: {} }),
  ],
  [
    'one-thing',
    inMetadata({ labels: { a: '1' } }, { labels: {} }),
    'assigned-whole',
    inMetadata({ labels }, { labels: {} }),
  ],
  [
    'one-thing',
    inStatus({ conditions: [condition('A')] }, {}),
    'assigned-whole',
    inStatus({ conditions: [condition('A'), condition('B')] }, {}),
  ],
  [
    'chosen',
    inMetadata({ labels: { ...labels, c: '3' } }, { labels: { c: '3' } }),
    'assigned-whole',
    { to: { metadata: { labels: { c: 'mine' } } } },
  ],
  ['sets-nothing', { sets: {}, writer: { named: true } }, 'old-types', { sets: { size: 2 } }],
  [
    'sets-nothing',
    inMetadata({ finalizers: ['a/b'] }, { finalizers: [] }, { sets: {}, writer: { named: true } }),
    'lost-hold',
    { sets: { size: 2 } },
  ],
  [
    'released',
    inMetadata({ ownerReferences: [reference('a')] }, { ownerReferences: [] }),
    'lost-hold',
    { to: { metadata: { ownerReferences: [reference('b')] } } },
  ],
  [
    'adopted',
    inMetadata({ ownerReferences: [reference('a')] }, { ownerReferences: [reference('b', { controller: true })] }),
    'lost-hold',
    { to: { metadata: { ownerReferences: [reference('b')] } } },
  ],
  ['flag', inSpec({ paused: true }, { paused: undefined }), 'old-types', { from: { spec: { paused: 'yes' } } }],
  [
    'gives-way',
    inSpec({ net }, { net: { vpc: 'a', resolver: 'c' } }),
    'old-types',
    { to: { spec: { net: { vpc: 'a' } } } },
  ],
  [
    'built-in-union',
    inSpec({ least: 1 }, { least: undefined, most: 1 }, { kind: { apiVersion: 'policy/v1' } }),
    'old-types',
    { kind: {} },
  ],
  [
    'validation-rule',
    inSpec({ min: 3, max: 9 }, { min: undefined, max: 2 }),
    'old-types',
    { to: { spec: { min: undefined } } },
  ],
];
const ONLY_NOTED = ['unnamed', 'adopted'];

test.each(CASES)('%s (%#)', (doubt, write, bug, difference) => {
  expect(judged(write)).toEqual([`${ONLY_NOTED.includes(doubt) ? 'info' : 'warning'} ${doubt}`]);
  expect(judged({ ...write, ...difference })).toEqual([`error ${bug}`]);
});

test('every doubt has a case', () => expect([...new Set(CASES.map(([doubt]) => doubt))]).toEqual(Object.keys(DOUBTS)));

test('a harmless loss stays harmless beside a real one', () => {
  const metadata = { labels: { a: '1' }, annotations: labels };
  const write = { from: { metadata, spec: { net } }, to: { metadata: { annotations: {} }, spec: { net: undefined } } };
  expect(judged(write)).toEqual(['error old-types', 'warning annotations']);
});

test('a collapse by Kubernetes itself is a warning, and what is protected stays an error', () => {
  const wipe = (user, policy?) =>
    verdictOf(
      writeOf(
        stored({ status: { claim: { a: 1 }, users: ['a'] } }),
        (object) => Object.assign(object, { status: {} }),
        { user, subresource: 'status' },
      ),
      policy,
    );
  expect(wipe('system:kube-scheduler')).toEqual(['status-drop warning collapse status.claim status.users']);
  expect(wipe(account('scheduler'))).toEqual(['status-drop error collapse status.claim status.users']);
  expect(wipe('system:kube-scheduler', 'protect: [{ paths: [status.claim] }]')[0]).toBe(
    'status-drop error protected status.claim',
  );
});

test('an owner that blanks all of its Secret is warned of, unlike one that blanks a key or renews them', () => {
  const leaves = (data) =>
    verdictOf(
      writeOf(stored({ apiVersion: 'v1', kind: 'Secret', data: labels }), (object) => Object.assign(object, { data }), {
        manager: 'creator',
      }),
    );
  expect(leaves({ a: '', b: '' })).toEqual(['spec-clobber warning collapse data.a data.b']);
  expect([leaves({ a: '', b: '2' }), leaves({ a: '3', b: '4' })]).toEqual([[], []]);
});

test("a bare removal of another's finalizer is a warning with its value", () => {
  const review = writeOf(stored({ metadata: { finalizers: ['a/b'] } }), ({ metadata }) => delete metadata.finalizers);
  expect(engine()(review).findings).toMatchObject([
    { severity: 'warning', reason: 'bare-removal', restore: [{ value: [] }, { value: 'a/b' }] },
  ]);
});

describe('two users under one manager name', () => {
  /** The first adds a condition, and the second replaces the list with its own. */
  function erased(first, second, policy?, replica = engine(policy)) {
    const as = (user) => ({ manager: 'framework', subresource: 'status', user });
    const holds =
      (type) =>
      ({ status }) =>
        Object.assign(status, { conditions: [condition(type)] });
    const adds = writeOf(stored({ status: { phase: 'Up' } }), holds('BackedUp'), as(first));
    replica(adds);
    return summary(replica(writeOf(withVersion(adds.request.object, 11), holds('Ready'), as(second))));
  }
  const LOST = (severity) => [`status-drop ${severity} shared-name status.conditions[type=BackedUp]`];

  test('are told apart, and one user stays free', () => {
    expect(erased(account('backup'), account('database'))).toEqual(LOST('warning'));
    expect(erased(account('backup'), account('backup'))).toEqual([]);
  });

  test('are only noted where they are kin, or where a warning would block', () => {
    expect(erased(account('db-backup'), account('db-server'))).toEqual(LOST('info'));
    expect(erased(account('backup'), account('database'), '{ mode: enforce, blockAt: warning }')).toEqual(LOST('info'));
  });
});

test.each([
  ['warning doubtful/chosen', { added: '1' }],
  ['info bare-removal', {}],
])('two keys of data go and three stay: %s', (verdict, added) => {
  const kept = { a: '1', b: '2', c: '3' };
  const before = stored({ data: { ...kept, one: 'x', two: 'y' } });
  const write = writeOf(before, (after) => Object.assign(after, { data: { ...kept, ...added } }), {
    named: true,
    manager: 'guest',
  });
  expect(verdictOf(write)).toEqual([`spec-clobber ${verdict} data.one data.two`]);
});
