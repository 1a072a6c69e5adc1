import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { TRAILER } from '../../src/webhook/tls/hand-over.js';
import { objectIn } from '../support/actors.js';
import { install, steadyWrites } from '../support/chart-install.js';
import { succeeded } from '../support/control-plane.js';
import { awaitHooks } from '../support/guarded-namespace.js';
import { httpsClient } from '../support/https.js';
import { Machine } from '../support/kinds.js';
import { clobber } from '../support/objects.js';
import { ROOT } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');

describe.skipIf(!kubernetes)('deploy/install.yaml', () => {
  let cluster, installed, applied, replicas;
  const bundles = async () =>
    (await installed.configurations()).map(({ webhooks }) => atob(webhooks[0].clientConfig.caBundle ?? ''));

  beforeAll(async () => {
    cluster = await sharedCluster();
    installed = await install(cluster, readFileSync(join(ROOT, 'deploy/install.yaml'), 'utf8'));
    applied = await installed.configurations();
    await startReplicas();
  });

  async function startReplicas() {
    installed.balancer.cut();
    replicas = await Promise.all([installed.startReplica(), installed.startReplica()]);
    const metric = async (...query) => (await replicas[0].metric(...query)) || replicas[1].metric(...query);
    await awaitHooks(objectIn(cluster, 'default', Machine), { ...replicas[0], metric });
  }

  async function warningIn(namespace) {
    const machine = objectIn(cluster, namespace, Machine);
    await machine.person().create({ spec: { clusterName: 'lab', providerID: 'a://1' } });
    const { code, warning } = await machine.controller('careless').merge({ spec: { providerID: null } });
    expect(code).toBe(200);
    return { machine, warning };
  }

  test('is taken as it stands through its kustomization, and its Pod meets the restricted profile', async () => {
    expect(await cluster.kubectl(['apply', '--dry-run=server', '-k', join(ROOT, 'deploy')])).toMatchObject({
      code: 0,
      stderr: '',
    });
    const { spec } = installed.objects.find(({ kind }) => kind === 'Deployment').spec.template;
    const create = (podSpec) =>
      cluster.call('POST', '/api/v1/namespaces/patchguard-system/pods?dryRun=All', {
        metadata: { name: 'a' },
        spec: podSpec,
      });
    expect([(await create(spec)).code, (await create({ ...spec, securityContext: {} })).code]).toEqual([201, 403]);
  });

  test('replicas that start together agree on one CA and one token, and change nothing else', async () => {
    const ca = atob((await installed.secret())['ca.crt']);
    expect([await bundles(), ca.match(/BEGIN/g).length]).toEqual([[ca + TRAILER, ca + TRAILER], 1]);
    expect((await installed.paths()).join()).toMatch(/^\/mutate\/([0-9a-f]{32}),\/validate\/\1$/);
    const expiries = await Promise.all(
      replicas.map((replica) => replica.metric('patchguard_certificate_expiry_timestamp_seconds')),
    );
    expect(expiries[0]).toBe(expiries[1]);
    const rest = ({ webhooks: [webhook], metadata }) => [
      metadata.labels,
      metadata.annotations,
      { ...webhook, clientConfig: { ...webhook.clientConfig.service, path: undefined } },
    ];
    expect((await installed.configurations()).map(rest)).toEqual(applied.map(rest));
  });

  test('audits in dry-run mode, and its service account can send the Event', async () => {
    const { machine, warning } = await warningIn('default');
    expect(warning).toContain('Enforce mode would deny this.');
    await expect.poll(() => cluster.events('default', machine.name)).not.toEqual([]);
  });

  test('a review without the token gets its verdict, is counted, and is recorded nowhere', async () => {
    const [replica] = replicas;
    const [ca] = await bundles();
    const call = httpsClient(replica.port, { ca, servername: 'patchguard.patchguard-system.svc' });
    const send = async (path, name) => (await call('POST', path, clobber({ name, uid: name }))).body.response;
    const unverified = () => replica.metric('patchguard_unverified_reviews_total');
    const [, path] = await installed.paths();
    const wrongPaths = ['/', '/mutate', '/validate', '/validate/', `/mutate/${'0'.repeat(32)}`, `${path}/more`];
    const before = await unverified();
    for (const wrong of wrongPaths) {
      const warnings = [expect.stringContaining('Enforce mode would deny this.')];
      expect(await send(wrong, 'made-up')).toEqual({ uid: 'request-1', allowed: true, warnings });
    }
    expect(await send(`${path}?timeout=2s`, 'real')).toHaveProperty('auditAnnotations');
    const stored = async () => (await cluster.call('GET', '/apis/patchguard.io/v1/findings')).raw;
    await expect.poll(stored).toContain('default/real');
    await expect.poll(() => cluster.events('default', 'real')).not.toEqual([]);
    expect([await unverified(), await cluster.events('default', 'made-up')]).toEqual([before + wrongPaths.length, []]);
    expect(await replica.metric('patchguard_findings_total', 'kind="Widget"')).toBe(1);
    const outputs = replica.stdout + replica.stderr + (await stored());
    for (const text of ['made-up', path.slice(-32)]) expect(outputs).not.toContain(text);
  });

  test('leaves kube-system, its own namespace and labelled ones alone', async () => {
    await cluster.createNamespace('opted-out', { 'patchguard.io/ignore': 'true' });
    for (const namespace of ['kube-system', 'patchguard-system', 'opted-out'])
      expect((await warningIn(namespace)).warning).toBe('');
  });

  test.each([
    ['GET', '/api/v1/namespaces/patchguard-system/secrets/other'],
    ['GET', '/api/v1/namespaces/patchguard-system/secrets'],
    ['POST', '/api/v1/namespaces/patchguard-system/secrets'],
    ['GET', '/api/v1/namespaces/default/secrets/patchguard-tls'],
    ['PATCH', '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/other'],
    ['GET', '/apis/cluster.x-k8s.io/v1beta1/machines'],
    ['POST', '/apis/patchguard.io/v1/namespaces/patchguard-system/policies'],
    ['DELETE', '/apis/patchguard.io/v1/namespaces/patchguard-system/policies/a'],
  ])('its service account may not %s %s', async (method, path) => {
    expect((await cluster.call(method, path, undefined, { authorization: `Bearer ${installed.token}` })).code).toBe(
      403,
    );
  });

  test('a second apply keeps the certificate and the token, which come back when they are wiped', async () => {
    const secret = await installed.secret();
    const paths = await installed.paths();
    await installed.apply();
    expect(await installed.paths()).toEqual(paths);
    for (const [at, { apiVersion, kind, metadata }] of (await installed.configurations()).entries()) {
      const path = `/apis/${apiVersion}/${kind.toLowerCase()}s/${metadata.name}`;
      succeeded(await cluster.call('PUT', path, { ...applied[at], metadata }));
    }
    await expect.poll(bundles).toEqual(Array(2).fill(atob(secret['ca.crt']) + TRAILER));
    expect([await installed.secret(), await installed.paths()]).toEqual([secret, paths]);
    await expect.poll(async () => (await warningIn('default')).warning).not.toBe('');
  });

  test('no write fails while every replica hangs, or after all are killed', async () => {
    const writes = await steadyWrites([1, 2, 3].map(() => objectIn(cluster, 'default', Machine)));
    await writes.more(20);
    onTestFinished(startReplicas);
    for (const { child } of replicas) child.kill('SIGSTOP');
    await writes.more(6);
    await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
    await writes.more(30);
    expect(await writes.stop()).toEqual([]);
    expect((await cluster.call('GET', '/metrics')).raw).toMatch(
      /webhook_fail_open_count\{name="validate.patchguard.io".*\} [1-9]/,
    );
  });
});
