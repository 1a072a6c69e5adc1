import { expect, test } from 'vitest';
import { engine } from '../support/engine.js';
import { stored, writeOf } from '../support/objects.js';

function findingFor(lost, { policy, kind } = {}, left = {}) {
  const before = stored(
    { ...kind, spec: { size: 1, a: 1, b: 1, ...lost } },
    { keyed: { env: 'name', tokens: 'name', vars: 'name' } },
  );
  const write = writeOf(before, (object) => Object.assign(object, { spec: { size: 2, a: 1, b: 1, ...left } }));
  return engine(policy)(write).findings[0];
}
const bootstrap = { kind: { apiVersion: 'bootstrap.cluster.x-k8s.io/v1beta1', kind: 'KubeadmConfig' } };

test.each([
  ['a password deep in a subtree', { db: { users: [{ adminPassword: 'hunter2' }] } }],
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
  expect(finding).toMatchObject({ severity: 'error', withheld: 'redacted' });
  expect(JSON.stringify(finding)).not.toContain('hunter2');
});

test('other values of the same write are kept, and their paths come first', () => {
  const tolerations = [{ key: 'spot', value: 'yes' }];
  expect(findingFor({ password: 'hunter2', tolerations })).toMatchObject({
    paths: ['spec.tolerations', 'spec.password'],
    restore: [{ op: 'add', path: '/spec/tolerations', value: tolerations }],
  });
});
