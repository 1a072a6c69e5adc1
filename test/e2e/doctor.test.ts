import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, inject, test } from 'vitest';
import { issue } from '../../src/io/certificates/issue.js';
import { objectIn, userOf } from '../support/actors.js';
import { startBalancer } from '../support/balancer.js';
import { install } from '../support/chart-install.js';
import { checkpoint, rollBack } from '../support/checkpoint.js';
import { clientCertificate } from '../support/client-certificate.js';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition, DEFINITIONS, definitionOf, struct } from '../support/definitions.js';
import { startGuard } from '../support/guard-process.js';
import { awaitHooks, registerHooks } from '../support/guarded-namespace.js';
import { Machine, Widget } from '../support/kinds.js';
import { freePort, jsonLines, ROOT, scratchFile, until } from '../support/processes.js';
import { AUDITED, sharedCluster } from '../support/shared-cluster.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes } = inject('tools');

const HOME = 'namespaces/patchguard-system';
const DEPLOYMENT = `/apis/apps/v1/${HOME}/deployments/patchguard`;
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const configuration = (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/zz-patchguard`;

// Each test starts from a healthy install.
describe.skipIf(!kubernetes)('doctor', { timeout: 120_000 }, () => {
  let cluster, installed, replica, kubeconfig, machine, bare, neverRan, healthy;
  let isUsual = false;
  const policyFile = scratchFile('policy.yaml', 'mode: enforce');
  const call = async (...args) => succeeded(await cluster.call(...args)).body;
  const patch = (path, body, type = 'merge') =>
    call('PATCH', path, body, { 'content-type': `application/${type}-patch+json` });
  const set = (path, pointer, value) => patch(path, [{ op: 'add', path: pointer, value }], 'json');
  const setReady = (readyReplicas) => patch(`${DEPLOYMENT}/status`, { status: { replicas: 2, readyReplicas } });

  /** Returns a function that puts it back. */
  async function remove(path) {
    const object = await call('GET', path);
    await call('DELETE', path);
    const metadata = { name: object.metadata.name, labels: object.metadata.labels };
    return () => call('POST', path.replace(/\/[^/]+$/, ''), { ...object, metadata });
  }

  async function account(name, rules) {
    const metadata = { name };
    await call('POST', '/api/v1/namespaces/default/serviceaccounts', { metadata });
    await call('POST', `${RBAC}/clusterroles`, { metadata, rules });
    await call('POST', `${RBAC}/clusterrolebindings`, {
      metadata,
      roleRef: { kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: 'default' }],
    });
    const { status } = await call('POST', `/api/v1/namespaces/default/serviceaccounts/${name}/token`, {});
    return cluster.kubeconfigFor(status.token);
  }

  async function stopReplica() {
    await replica?.stop('SIGKILL');
    installed.balancer.ports = [];
    isUsual = false;
  }

  async function restart(...args) {
    await stopReplica();
    replica = await installed.startReplica({ args: [`--policy=${policyFile}`, ...args] });
    isUsual = args.length === 0;
  }

  /** Changes reach the API server through watches, so it runs doctor until the output has all these lines. */
  async function says(code, lines, as = kubeconfig) {
    let result;
    const look = async () => {
      result = await patchguard(['doctor', '--kubeconfig', as]);
      const printed = result.stdout.split('\n').map((line) => line.trim().replace(/ +/g, ' '));
      const absent = lines.filter((line) => !printed.some((each) => each.startsWith(line)));
      return absent.length === 0 && result.code === code ? 'as expected' : { absent, ...result };
    };
    await expect.poll(look, { timeout: 45_000 }).toBe('as expected');
    return result.stdout;
  }

  beforeAll(async () => {
    cluster = await sharedCluster();
    kubeconfig = await account('doctor', [
      { apiGroups: ['*'], resources: ['*'], verbs: ['*'] },
      { nonResourceURLs: ['*'], verbs: ['get'] },
    ]);
    bare = await checkpoint(cluster);
    installed = await install(cluster, readFileSync(join(ROOT, 'deploy/install.yaml'), 'utf8'));
    neverRan = await checkpoint(cluster);
    await restart();
    await setReady(2);
    machine = objectIn(cluster, 'default', Machine, 'web');
    await awaitHooks(machine, replica);
    healthy = await checkpoint(cluster);
  });
  beforeEach(async () => {
    await rollBack(cluster, healthy);
    if (!isUsual) await restart();
  });
  afterEach(() => {
    const writes = jsonLines(readFileSync(cluster.auditLog, 'utf8'))
      .filter(({ verb, user }) => user.username === AUDITED.user && verb !== 'get' && verb !== 'list')
      .map(({ verb, requestURI }) => `${verb} ${requestURI.replace(/.*(\?|\/)/, '')}`);
    const harmless = ['create subjectaccessreviews', 'patch dryRun=All&fieldManager=patchguard-doctor'];
    expect(writes.filter((write) => !harmless.includes(write))).toEqual([]);
  });

  async function switchTo(mode) {
    const loads = () => replica.stderr.split(`"mode":"${mode}"`).length;
    const before = loads();
    writeFileSync(policyFile, `mode: ${mode}`);
    await until(() => loads() > before, replica);
  }

  test('exits 2 where it cannot reach the cluster or is turned away', async () => {
    for (const file of [
      cluster.kubeconfigFor('a', `https://127.0.0.1:${await freePort()}`),
      cluster.kubeconfigFor('a'),
    ])
      expect(await patchguard(['doctor', '--kubeconfig', file])).toEqual({
        code: 2,
        stdout: '',
        stderr: expect.stringMatching(/^patchguard: cannot reach the cluster: .+\n$/),
      });
  });

  test('fails with nothing installed, and where no replica ever ran', async () => {
    await stopReplica();
    await rollBack(cluster, bare);
    await says(1, ['failed install: no webhook configuration has a hook named']);
    await rollBack(cluster, neverRan);
    await says(1, [
      'failed replicas: 0 of 2 ready',
      'failed mutating caBundle: it holds no certificate',
      'failed validating caBundle: it holds no certificate',
    ]);
  });

  test('takes an object that no hook is sent for neither a pass nor a cut path', async () => {
    await machine.person().delete();
    await cluster.createNamespace('aside', { 'patchguard.io/ignore': 'true' });
    await objectIn(cluster, 'aside', Machine).person().create({});
    await says(2, [
      "ok validating caBundle: it signs the certificate in the replicas' Secret",
      'unknown mutating hook: not checked: found no guarded object to probe with',
      'unknown validating hook: not checked: found no guarded object to probe with',
      'unknown mode: not checked: no replica answered the probe',
    ]);
  });

  test('passes a healthy install, and leaves no trace', async () => {
    const [before, findings] = [await machine.read(), replica.findings()];
    expect((await says(0, [])).replace(/\d+ (unguarded )?kinds/g, 'N kinds')).toBe(
      `ok       install: patchguard-system/patchguard
ok       replicas: 2 of 2 ready
ok       mutating configuration: zz-patchguard, with failurePolicy Ignore
ok       mutating caBundle: the API server trusts the hook
ok       mutating hook: it answered a dry-run write of machines default/web
ok       validating configuration: zz-patchguard, with failurePolicy Ignore
ok       validating caBundle: the API server trusts the hook
ok       validating hook: it answered a dry-run write of machines default/web
ok       token: the hooks' paths hold one, so only the API server can add findings
ok       mode: enforce
ok       policy: it loaded
ok       decisions: 0 in force
ok       policy entries: each names kinds and paths that the cluster's schemas may have
ok       schemas: N kinds loaded
ok       store: the replicas may keep findings in patchguard-system
ok       denials: no case is blocking
ok       marks: no earlier release has left any on an object
ok       guarded kinds: 3, in cluster.x-k8s.io, fleet.cattle.io and infrastructure.cluster.x-k8s.io
ok       provider groups: no Cluster API provider's group is left unguarded
ok       worth guarding: no more groups, judging by up to 20 objects of each of N kinds

20 ok, 0 notes, 0 failed, 0 unknown
`,
    );
    expect([await machine.read(), replica.findings()]).toEqual([before, findings]);
    expect((await call('GET', '/apis/patchguard.io/v1/findings')).items).toEqual([]);
    expect(readFileSync(cluster.auditLog, 'utf8')).toMatch(/dryRun=All.*fieldManager=patchguard-doctor/);
  });

  test.each([
    ['mutating', 'validating', 'Ignore', 'no answer to a dry-run write of machines default/web'],
    ['validating', 'mutating', 'Ignore', 'no answer to a dry-run write of machines default/web'],
    ['validating', 'mutating', 'Fail', 'guarded writes are refused: HTTP 500'],
  ])('finds the path to the %s hook cut, and not that to the %s one, under %s', async (cut, whole, policy, text) => {
    const route = async (port, failurePolicy) => {
      await set(configuration(cut), '/webhooks/0/clientConfig/service/port', port);
      await set(configuration(cut), '/webhooks/0/failurePolicy', failurePolicy);
    };
    await route((await startBalancer()).port, policy);
    const printed = await says(1, [
      `failed ${cut} hook: ${text}`,
      `ok ${cut} caBundle`,
      `ok ${whole} hook`,
      '- A firewall between the control plane and the Pods. Private GKE admits only ports 443 and 10250',
    ]);
    expect(printed).not.toMatch(/[0-9a-f]{32}/);
  });

  test('finds a hook with no path or a bare one, and the reviews that went unrecorded', async () => {
    await restart('--validating-webhook='); // or it would put the path right
    const setPath = (path) => set(configuration('validating'), '/webhooks/0/clientConfig/service/path', path);
    await setPath('/');
    await says(1, ['ok validating hook', "failed token: the API server's calls lack the token"]);
    await machine.person().merge({ spec: { clusterName: 'unseen' } });
    await rollBack(cluster, healthy);
    await says(0, ['note token: since it began, a replica has left 1 review without the token unrecorded']);
    await stopReplica();
    await setPath('/validate');
    await says(1, ["failed token: a hook's path has none"]);
  });

  test("follows a hook's objectSelector", async () => {
    await objectIn(cluster, 'default', Machine, 'worker')
      .person()
      .create({ metadata: { labels: { guard: 'yes' }, annotations: { some: 'already' } } });
    await set(configuration('validating'), '/webhooks/0/objectSelector', {
      matchLabels: { guard: 'yes' },
      matchExpressions: [{ key: 'skip', operator: 'DoesNotExist' }],
    });
    await says(0, ['ok validating hook: it answered a dry-run write of machines default/worker']);
  });

  test('tells a missing configuration from a mutating one that is off by choice', async () => {
    const putBack = await remove(configuration('validating'));
    await says(1, ['failed validating configuration: it is missing', 'ok mutating hook']);
    await putBack();
    await remove(configuration('mutating'));
    await says(1, ['failed mutating configuration: zz-patchguard is missing, though the Deployment names it']);
    const { args } = (await call('GET', DEPLOYMENT)).spec.template.spec.containers[0];
    const alone = args.filter((arg) => !arg.startsWith('--mutating-webhook'));
    await set(DEPLOYMENT, '/spec/template/spec/containers/0/args', alone);
    await says(0, ['note mutating configuration: there is none, which gives up repair']);
    await switchTo('repair');
    await says(1, ['failed mode: repair with no mutating hook']);
    await switchTo('enforce');
  });

  test('finds a broken policy, and names the mode that stays in force', async () => {
    writeFileSync(policyFile, 'mode: enforec');
    await says(1, ['failed policy: it is broken', 'ok mode: enforce']);
    await switchTo('enforce');
  });

  test.each([
    ['env', { name: 'PATCHGUARD_DRY_RUN', value: 'true' }, 1, 'failed mode: the emergency switch is on'],
    ['args', '--dry-run', 1, 'failed mode: the emergency switch is on'],
    ['args', '--dry-run=false', 0, 'ok mode: enforce'],
  ])("reads the emergency switch in the Deployment's %s: %j", async (list, item, code, line) => {
    const pointer = `/spec/template/spec/containers/0/${list}`;
    const before = (await call('GET', DEPLOYMENT)).spec.template.spec.containers[0][list] ?? [];
    await set(DEPLOYMENT, pointer, [...before, item]);
    await says(code, [line]);
  });

  test('notes a replica that is down, and groups with several writers', async () => {
    await setReady(1);
    const widget = objectIn(cluster, 'default', Widget);
    await widget.person().create({ spec: { size: 1 } });
    await patch(DEPLOYMENT, { spec: { minReadySeconds: 1 } }); // as a second writer
    await says(0, ['note replicas: 1 of 2 ready', 'note worth guarding: apps,']);
    await setReady(2);
    await widget.controller('operator').merge({ status: { ready: true } }, '/status');
    await says(0, [
      'note worth guarding: apps and example.com,',
      'example.com: Widget, written by kubectl-create and operator',
      "To guard them, give the chart: --set 'webhook.extraGroups={cluster.x-k8s.io,fleet.cattle.io,infrastructure.cluster.x-k8s.io,apps,example.com}'",
    ]);
  });

  test('fails where nothing is guarded, and suggests the groups of the CRDs', async () => {
    for (const kind of ['mutating', 'validating'])
      await set(configuration(kind), '/webhooks/0/rules/0/apiGroups', ['absent.example']);
    await says(1, ['failed guarded kinds: none', 'example.com: Gadget, Region and Widget, with no second writer yet']);
    expect(await patchguard(['cases', '--kubeconfig', kubeconfig])).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('Nothing is guarded'),
    });
  });

  test('fails while a controller is being denied', async () => {
    await machine.person().merge({ spec: { bootstrap: { dataSecretName: 'a' } } });
    expect((await machine.controller('careless').merge({ spec: { bootstrap: null } })).code).toBe(403);
    await says(1, ['failed denials: 1 case is blocking', `${userOf('careless')} on Machine: patchguard explain `]);
  });

  test("fails on a provider's group, known by its name or its contract label, until it is guarded", async () => {
    const groups = ['controlplane.example.org', 'infrastructure.metal.cluster.x-k8s.io'];
    for (const group of [...groups, 'clusterctl.cluster.x-k8s.io'])
      await applyDefinition(cluster, definitionOf(group, 'Plane', { v1: struct({}) }));
    await patch(`${DEFINITIONS}/planes.${groups[0]}`, { metadata: { labels: { 'cluster.x-k8s.io/v1beta1': 'v1' } } });
    await says(1, [`failed provider groups: not guarded: ${groups.join(' and ')}`]);
    for (const group of groups) await set(configuration('validating'), '/webhooks/0/rules/0/apiGroups/-', group);
    await says(0, ['ok provider groups']);
  });

  test('takes no check that RBAC prevents for a pass', async () => {
    await says(2, ['unknown install: not checked: HTTP 403'], await account('nobody', []));
    const groups = ['admissionregistration.k8s.io', 'cluster.x-k8s.io', ''];
    const reader = await account('reader', [{ apiGroups: groups, resources: ['*'], verbs: ['list'] }]);
    const prevented = ['replicas', 'mutating caBundle', 'mutating hook', 'validating hook', 'store', 'provider groups'];
    const lines = prevented.map((name) => `unknown ${name}: not checked: HTTP 403`);
    await says(2, [...lines, 'unknown worth guarding', 'Run doctor as a user whom RBAC allows this.'], reader);
  });

  test('finds a store that is forbidden, full or gone', async () => {
    const putBack = await remove(`${RBAC}/${HOME}/rolebindings/patchguard-store`);
    await says(1, ['failed store: the service account patchguard lacks get, list, watch, create, update and delete']);
    await putBack();
    const count = (quantity) => ({ 'count/findings.patchguard.io': quantity });
    const use = (used) =>
      patch(`/api/v1/${HOME}/resourcequotas/patchguard/status`, { status: { hard: count('5k'), used: count(used) } });
    await use('5k');
    await says(1, ['failed store: a ResourceQuota in patchguard-system admits no more findings']);
    await use('4999');
    await says(0, ['ok store']);
    await call('DELETE', `${DEFINITIONS}/findings.patchguard.io`);
    await says(1, ['failed store: the CRD findings.patchguard.io is missing']);
  });

  test('learns from the replica of missing schemas, and of a switch that the Deployment does not show', async () => {
    await remove(`${RBAC}/clusterrolebindings/system:discovery`);
    await restart('--dry-run');
    await says(1, ['failed schemas: none loaded', 'failed mode: the emergency switch is on']);
  });

  test('finds a caBundle from another CA, a Deployment scaled to zero, and a hook with no rules', async () => {
    await stopReplica(); // it would put the caBundle right
    const { caFile } = await clientCertificate();
    await set(configuration('mutating'), '/webhooks/0/clientConfig/caBundle', readFileSync(caFile, 'base64'));
    await patch(DEPLOYMENT, { spec: { replicas: 0 } });
    await set(configuration('validating'), '/webhooks/0/rules', []);
    await says(1, [
      "failed mutating caBundle: it does not sign the certificate in the replicas' Secret",
      'ok validating caBundle',
      'failed replicas: it is scaled to zero',
      'failed validating configuration: zz-patchguard has no rules',
    ]);
  });

  test("finds certificates that have expired, in the caBundle or in cert-manager's Secret", async () => {
    await stopReplica();
    const [old, fresh] = await Promise.all([Date.now() - 600_000, Date.now()].map((now) => issue(['a'], now, 300)));
    const trust = ({ ca }) => set(configuration('mutating'), '/webhooks/0/clientConfig/caBundle', btoa(ca));
    await trust(old);
    await says(1, ['failed mutating caBundle: its certificates have expired']);
    await trust(fresh);
    const pointer = '/spec/template/spec/containers/0/args';
    const { args } = (await call('GET', DEPLOYMENT)).spec.template.spec.containers[0];
    await set(
      DEPLOYMENT,
      pointer,
      args.filter((arg) => !arg.startsWith('--cert-secret')),
    );
    await says(1, ['note mutating caBundle: it is in date, but there is no Secret to compare it with']);
    const secret = { metadata: { name: 'patchguard-issued' }, stringData: { 'tls.crt': old.cert } };
    await call('POST', `/api/v1/${HOME}/secrets`, secret);
    await says(1, ["failed mutating caBundle: the replicas' Secret holds no certificate that is valid now"]);
    await patch(`/api/v1/${HOME}/secrets/patchguard-issued`, { stringData: { 'tls.crt': fresh.cert } });
    await says(1, ["ok mutating caBundle: it signs the certificate in the replicas' Secret"]);
  });

  test('finds the Deployment missing, and a store that is off', async () => {
    const putBack = await remove(DEPLOYMENT);
    await says(1, ['failed replicas: the Deployment patchguard is missing', 'unknown store: not checked']);
    await putBack();
    await set(DEPLOYMENT, '/spec/template/spec/containers/0/args', ['serve', '--mutating-webhook=zz-patchguard']);
    await says(1, ['note store: it is off', 'note decisions: they are off']);
  });

  test('checks hooks that call a URL, with no Deployment', async () => {
    const guard = await startGuard({ mode: 'enforce' });
    await registerHooks(cluster, 'by-url', guard, { hooks: ['validate'], selector: 'request.dryRun' });
    await says(1, [
      `ok install: https://127.0.0.1:${guard.port}`,
      'note replicas: the hooks call a URL',
      'ok validating hook: it answered a dry-run write',
    ]);
  });

  test("finds another release, and prints the cluster's text safely", async () => {
    const { webhooks } = await call('GET', configuration('validating'));
    Object.assign(webhooks[0].clientConfig.service, { namespace: 'platform', name: 'guard-patchguard' });
    await call('POST', configuration('validating').replace(/\/[^/]+$/, ''), {
      metadata: { name: 'zz-guard' },
      webhooks,
    });
    await remove(configuration('mutating'));
    await set(DEPLOYMENT, '/spec/template/spec/containers/0/args/-', '--mutating-webhook=\u001b[2J');
    await says(1, [
      'ok install: patchguard-system/patchguard',
      'failed mutating configuration: \\u001b[2J is missing',
      'ok install: platform/guard-patchguard',
      'failed replicas: the Service guard-patchguard is missing',
    ]);
  });

  test('names the decisions that are passed over, expired or idle, and RBAC that keeps replicas from them', async () => {
    const decide = (name, spec) =>
      call('POST', `/apis/patchguard.io/v1/${HOME}/policies`, {
        apiVersion: 'patchguard.io/v1',
        kind: 'Policy',
        metadata: { name },
        spec,
      });
    await applyDefinition(cluster, definitionOf('lab.example.com', 'Subnet', { v1: struct({ cidrs: struct({}) }) }));
    await decide('sound', { protect: [{ kinds: ['Subnet'], paths: ['spec.cidr?', 'metadata.labels.a', '**.b'] }] });
    await says(0, ['ok decisions: 1 in force', 'ok policy entries']);
    await decide('old', { expires: '2020-01-01T00:00:00Z', allow: [{ kinds: ['Gone'] }] });
    await decide('idle', {
      protect: [
        { kinds: ['subnets'], paths: ['spec'] },
        { kinds: ['Subnet'], paths: ['spec.cidr', 'metadata.label'] },
      ],
    });
    await says(0, [
      'note decisions: 2 in force, and 1 expired',
      'kubectl -n patchguard-system delete policies.patchguard.io old',
      'note policy entries: 2 names match nothing in this cluster',
      'idle: no kind fits subnets (did you mean Subnet?)',
      'idle: Subnet has no spec.cidr and metadata.label',
    ]);
    await decide('typo', { allow: [{ user: ['a'], paths: ['spec'] }] });
    await says(1, [
      'failed decisions: 2 in force, and 1 passed over',
      'typo: allow[0].user: unknown key; did you mean "users"?',
    ]);
    await remove(`${RBAC}/${HOME}/rolebindings/patchguard-decisions`);
    await says(1, ['failed decisions: the service account patchguard lacks list and watch on policies']);
  });
});
