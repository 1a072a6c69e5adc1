import { describe, expect, test } from 'vitest';
import { restorableOf } from '../../src/tools/restore/restorable.js';
import { planRestore } from '../../src/tools/restore/restore-plan.js';
import { engine, patched } from '../support/engine.js';
import { stored, writeOf } from '../support/objects.js';

const writeLosing = (lost, kind?, left = {}) =>
  writeOf(
    stored(
      { ...kind, spec: { size: 1, a: 1, b: 1, ...lost } },
      { keyed: { env: 'name', tokens: 'name', vars: 'name', flags: ['name', 'value'], args: [] } },
    ),
    (object) => Object.assign(object, { spec: { size: 2, a: 1, b: 1, ...left } }),
  );
const findingFor = (lost, { policy, kind } = {}, left = {}) =>
  engine(policy)(writeLosing(lost, kind, left)).findings[0];

/** The finding as the store hands it out. */
function storedFor(lost, { policy, kind } = {}, left = {}) {
  const { findings, exact } = engine(policy)(writeLosing(lost, kind, left));
  return { ...findings[0], exact: exact.get(findings[0]) };
}
const bootstrap = { kind: { apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1', kind: 'KubeadmConfig' } };

test.each([
  ['a password deep in a subtree', { db: { users: [{ adminPassword: 'hunter2' }] } }],
  ['a variable, whatever its name', { vars: [{ name: 'x', value: { nested: 'hunter2' } }] }],
  ['a login in a URL', { database: 'postgres://app:hunter2@db/app' }],
  ['a login in a DSN', { database: 'app:hunter2@tcp(db)/app' }],
  ['a password in a connection string', { database: 'Server=db;Pwd=hunter2' }],
  ['a password with a slash in a URL', { database: 'postgres://app:ab/hunter2@db/app' }],
  ['a password with a slash in a DSN', { database: 'app:ab/hunter2@tcp(db)/app' }],
  ['a header as one string', { headers: ['Authorization: Bearer hunter2'] }],
  ["a header in a server's configuration", { snippet: 'proxy_set_header Authorization "Basic hunter2";' }],
  ['a short name for a password', { ldap: { bindPW: 'hunter2', rootpw: 'hunter2', SMTP_PW: 'hunter2' } }],
  ['a short name in text', { settings: 'rootpw hunter2' }],
  ['a .netrc of one line', { file: 'machine example.com login app password hunter2' }],
  ['a .env of one line', { file: 'LICENCE_CODE=hunter2' }],
  ['a file that is named as a keystore', { files: { 'client.p12': 'hunter2' } }],
  ['binary data', { binaryData: { store: 'hunter2=' } }],
  ['a file in base64', { store: '/u3+7QAAAAIAAAAB/hunter2AAAA/QAFbXlrZXk/AAAB' }],
  ['a signature in a query', { source: 'https://example.com/a?sig=hunter2' }],
  ['a command', { postStartCommands: ['join hunter2'] }],
  ['text of many lines', { values: 'a:\n  b: hunter2\n' }],
  ['JSON on one line', { settings: '{"a":"hunter2"}' }],
  ['random text', { blob: 'hunter2AbC3dEfGh4IjKlMnOpQr5' }],
  ['a bare key', { signing: { key: 'hunter2' } }],
  ['an embedded Secret', { manifest: { kind: 'Secret', data: { a: 'hunter2' } } }],
  [
    'a key of an embedded Secret that stays',
    { manifest: { kind: 'Secret', data: { a: 'hunter2', b: 'x' } } },
    {},
    { manifest: { kind: 'Secret', data: { b: 'x' } } },
  ],
  [
    'an item that is keyed by its value',
    {
      flags: [
        { name: 'a', value: 'hunter2' },
        { name: 'b', value: 'x' },
      ],
    },
    {},
    { flags: [{ name: 'b', value: 'x' }] },
  ],
  ['a member of a set of arguments', { args: ['hunter2', '-v'] }, {}, { args: ['-v'] }],
  ['a token under a policy that 0.1.0 printed', { joinToken: 'hunter2' }, { policy: 'builtIn: false' }],
  ['a token', { joinToken: 'hunter2' }],
  ['a key', { files: { 'tls.key': 'hunter2' } }],
  ['a name and value pair', { env: [{ name: 'API_KEY', value: 'hunter2' }] }],
  [
    'the value of a pair that stays',
    { env: [{ name: 'DB_PASSWORD', value: 'hunter2' }] },
    {},
    { env: [{ name: 'DB_PASSWORD' }] },
  ],
  ['a bootstrap file', { files: [{ path: '/etc/a', content: 'hunter2' }] }, bootstrap],
  [
    'a pod template with its last applied form',
    { template: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' } } },
  ],
  [
    'an item that a policy names',
    { vars: [{ name: 'dsn', text: 'hunter2' }] },
    { policy: 'redact: [{ paths: ["spec.vars[name=dsn].text"] }]' },
  ],
  [
    'the key of an item under a redacted path',
    { tokens: [{ name: 'hunter2' }, { name: 'kept' }] },
    {},
    { tokens: [{ name: 'kept' }] },
  ],
  [
    'a Secret, whatever the policy',
    { anything: 'hunter2' },
    { policy: 'builtIn: false', kind: { apiVersion: 'v1', kind: 'Secret' } },
  ],
])('%s stays out of the finding', (_name, lost, options?, left?) => {
  const finding = findingFor(lost, options, left);
  expect(finding).toMatchObject({ rule: 'spec-clobber', withheld: 'redacted' });
  expect(JSON.stringify(finding)).not.toContain('hunter2');
});

test('other values of the same write are kept, and their paths come first', () => {
  const tolerations = [{ key: 'spot', value: 'yes' }];
  expect(findingFor({ password: 'hunter2', tolerations })).toMatchObject({
    paths: ['spec.tolerations', 'spec.password'],
    restore: [{ op: 'add', path: '/spec/tolerations', value: tolerations }],
  });
});

test('harmless neighbours stay in', () => {
  const part = {
    image: 'registry.example.com/app@sha256:9f2c41d07a3be6559f2c41d07a3be6559f2c41d07a3be6559f2c41d07a3be655',
    network: '6f1c0c2e-0000-4000-8000-000000000001',
    url: 'https://example.com/a?b=c',
    passwordSecretRef: { name: 'db', key: 'password' },
    secret: { secretName: 'tls' },
    match: [{ key: 'zone', operator: 'In', values: ['a'] }],
    mirror: 'oci://registry.example.com:5000/app@sha256:9f2c41d0',
    group: 'rbac.authorization.k8s.io',
    folder: '/var/lib/kubelet/plugins/registry/Example/socket',
    note: 'Basically ready',
    env: [{ name: 'LEVEL' }],
    topologyKey: 'zone',
    vars: [{ name: 'replicas', value: 3 }],
    useToken: true,
  };
  expect(findingFor({ part }).restore).toEqual([{ op: 'add', path: '/spec/part', value: part }]);
});

describe('a subtree with a credential in it', () => {
  const [region, sshKey] = [
    { name: 'region', value: 3 },
    { name: 'sshKey', value: 'hunter2' },
  ];
  const topology = { class: 'lab', run: { args: ['-a', '-b'], image: 'i' }, variables: [region, sshKey] };
  const restoredFrom = (finding, live = writeLosing({ topology }).request.object) =>
    patched({ request: { object: live } }, planRestore(live, finding, restorableOf(finding).values).patch);

  test('is masked leaf by leaf, under a key of its own', () => {
    const finding = findingFor({ topology });
    const value = {
      class: 'lab',
      run: { args: ['(masked)', '(masked)'], image: 'i' },
      variables: [region, { name: 'sshKey', value: '(masked)' }],
    };
    expect([finding.restore, finding.masked]).toEqual([undefined, [{ path: 'spec.topology', value }]]);
  });

  test('comes back from the log less what that lacks, and then whole from the store', () => {
    const [logged, kept] = [findingFor({ topology }), storedFor({ topology })];
    const partly = restoredFrom(logged);
    expect(partly.spec.topology).toEqual({ class: 'lab', run: { image: 'i' }, variables: [region] });
    expect(restorableOf(logged).lacks).toBe(
      'the values of spec.topology.run.args and spec.topology.variables[name=sshKey] were masked in the log',
    );
    const whole = restoredFrom(kept, partly);
    expect([whole.spec.topology, restorableOf(kept).lacks]).toEqual([topology, '']);
    expect(restoredFrom(logged, whole)).toEqual(whole);
  });

  test('is shown where the policy unmasks it, unless it also redacts it', () => {
    const unmask = 'unmask: [{ paths: [spec.topology] }]';
    expect(findingFor({ topology }, { policy: unmask }).restore[0].value).toEqual(topology);
    const redacted = storedFor({ topology }, { policy: `{ ${unmask}, redact: [{ paths: ["**.sshKey"] }] }` });
    expect(JSON.stringify(redacted)).not.toContain('hunter2');
    expect(restoredFrom(redacted).spec.topology).toEqual({ ...topology, variables: [region] });
  });
});

test("a Secret's values, and copies of a whole object, do not reach the store either", () => {
  expect(storedFor({ anything: 'hunter2' }, { kind: { apiVersion: 'v1', kind: 'Secret' } }).exact).toBeUndefined();
  expect(
    JSON.stringify(storedFor({ template: { annotations: { 'cluster.x-k8s.io/conversion-data': 'hunter2' } } })),
  ).not.toContain('hunter2');
});

test('a redacted field stays out of the store inside a copy of the object, under any annotation', () => {
  const policy = 'redact: [{ paths: [spec.activation] }]';
  const copied = (spec, key = 'example.com/previous') =>
    JSON.stringify(storedFor({ template: { annotations: { [key]: JSON.stringify({ spec }) } } }, { policy }));
  expect(copied({ activation: 'hunter2' })).not.toContain('hunter2');
  expect(copied({ other: 'hunter2' }, 'kapp.k14s.io/original')).not.toContain('hunter2');
  expect(copied({ other: 'harmless' })).toContain('harmless');
});

test('a restore from the store names no list key that the log hides', () => {
  const finding = storedFor({ tokens: [{ name: 'hunter2' }, { name: 'kept' }] }, {}, { tokens: [{ name: 'kept' }] });
  expect(restorableOf(finding).values).toMatchObject([{ label: 'spec.tokens', value: { name: 'hunter2' } }]);
});
