import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { succeeded } from '../support/control-plane.js';
import { applyDefinition, definitionOf } from '../support/definitions.js';
import { ROOT, run, scratchFolder } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes, helm } = inject('tools');
const CHART = join(ROOT, 'deploy/chart');
const RELEASED = join(ROOT, 'test/fixtures/release-0.1.0/chart');
const isHelm3 = helm && execFileSync(helm, ['version', '--short'], { encoding: 'utf8' }).startsWith('v3.');

const AKS_TERMS = [
  { key: 'kubernetes.azure.com/managedby', operator: 'NotIn', values: ['aks'] },
  { key: 'control-plane', operator: 'NotIn', values: ['true'] },
];

describe.skipIf(!kubernetes || !helm)('helm upgrade', () => {
  let cluster, env;
  beforeAll(async () => {
    cluster = await sharedCluster();
    const home = scratchFolder();
    env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home, KUBECACHEDIR: home };
  });

  /** A release in a namespace of its own name. The releases share a cluster, so none installs the store's CRD. */
  function release(name) {
    const attempt = (verb, chart, ...args) => {
      const own = chart === CHART ? ['--set', 'store.installCRD=false'] : [];
      const place = ['--namespace', name, '--create-namespace', '--kubeconfig', cluster.kubeconfig];
      return run(helm, [verb, name, chart, ...place, ...own, ...args], { env });
    };
    const paths = ['mutating', 'validating'].map(
      (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/zz-${name}-patchguard`,
    );
    const read = async (path) => succeeded(await cluster.call('GET', path)).body;
    return {
      attempt,
      paths,
      read,
      async helm(...args: Parameters<typeof attempt>) {
        const { code, stdout, stderr } = await attempt(...args);
        expect(code, stderr).toBe(0);
        return stdout;
      },
      configurations: () => Promise.all(paths.map(read)),
      pod: async () => (await read(`/apis/apps/v1/namespaces/${name}/deployments/${name}-patchguard`)).spec.template,
      /** What AKS's admissions enforcer does. */
      async enforce({ heedsAnnotation = true } = {}) {
        for (const path of paths) {
          const object = await read(path);
          if (heedsAnnotation && object.metadata.annotations['admissions.enforcer/disabled'] === 'true') continue;
          object.webhooks[0].namespaceSelector.matchExpressions.push(...AKS_TERMS);
          succeeded(await cluster.call('PUT', `${path}?fieldManager=admissionsenforcer`, object));
        }
      },
    };
  }
  const termsOf = async (installed) =>
    (await installed.configurations()).map(({ webhooks }) => webhooks[0].namespaceSelector.matchExpressions);
  const EXCLUDE = ['--set', 'webhook.excludedNamespaces={sandbox}'];

  test('on AKS can change the selector of a new install', async () => {
    const fresh = release('fresh');
    expect(await fresh.helm('install', CHART)).toContain('patchguard doctor');
    await fresh.enforce();
    await fresh.helm('upgrade', CHART, ...EXCLUDE);
    for (const [excluded] of await termsOf(fresh)) expect(excluded.values).toContain('sandbox');
  });

  test('on AKS works where the enforcer has edited 0.1.0, which could not be upgraded', async () => {
    const edited = release('edited');
    await edited.helm('install', RELEASED);
    await edited.enforce();
    const terms = await termsOf(edited);
    // Helm 3 applies client-side, and knows no conflicts.
    if (!isHelm3)
      expect((await edited.attempt('upgrade', RELEASED)).stderr).toMatch(/conflict with .*admissionsenforcer/);
    await edited.helm('upgrade', CHART);
    expect(await termsOf(edited)).toEqual(terms);

    await edited.helm('upgrade', CHART, ...EXCLUDE, ...(isHelm3 ? [] : ['--force-conflicts']));
    await edited.enforce();
    await edited.helm('upgrade', CHART);
    expect(await termsOf(edited)).toEqual(terms.map((all) => all.slice(0, -AKS_TERMS.length)));
  });

  test('works even if the enforcer passes over the annotation', async () => {
    const unheeded = release('unheeded');
    await unheeded.helm('install', CHART);
    await unheeded.enforce({ heedsAnnotation: false });
    expect(await unheeded.helm('upgrade', CHART, '--set', 'mode=enforce')).toContain('is in enforce mode.');
  });

  test('leaves the certificates and the token that the replicas put in', async () => {
    const filled = release('filled');
    await filled.helm('install', CHART);
    const secretPath = '/api/v1/namespaces/filled/secrets/filled-patchguard-tls';
    const pem = btoa('a certificate');
    for (const path of [...filled.paths, secretPath]) {
      const object = await filled.read(path);
      const client = object.webhooks?.[0].clientConfig;
      if (client) Object.assign(client, { caBundle: pem, service: { ...client.service, path: '/validate/token' } });
      else object.data = { 'ca.crt': pem };
      succeeded(await cluster.call('PUT', `${path}?fieldManager=patchguard`, object));
    }
    await filled.helm('upgrade', CHART, ...EXCLUDE);
    expect((await filled.read(secretPath)).data).toEqual({ 'ca.crt': pem });
    for (const { webhooks } of await filled.configurations())
      expect(webhooks[0].clientConfig).toMatchObject({ caBundle: pem, service: { path: '/validate/token' } });
  });

  const pathsOf = async (installed) =>
    (await installed.configurations()).map(({ webhooks }) => webhooks[0].clientConfig.service.path).join();
  const BARE = '/mutate,/validate';

  test('keeps the bare paths that running replicas need', async () => {
    const bare = release('bare');
    await bare.helm('install', RELEASED);
    await bare.helm('upgrade', CHART);
    expect(await pathsOf(bare)).toBe(BARE);
  });

  test('with cert-manager sets the token at the second upgrade, and then keeps it', async () => {
    for (const kind of ['Certificate', 'Issuer']) {
      const anything = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
      await applyDefinition(cluster, definitionOf('cert-manager.io', kind, { v1: anything }));
    }
    const issued = release('issued');
    const values = ['--set', 'certManager.enabled=true,mode=enforce,webhook.failurePolicy=Fail'];
    await issued.helm('install', RELEASED, ...values);
    expect(await issued.helm('upgrade', CHART, ...values)).toContain('have no token yet');
    expect(await pathsOf(issued)).toBe(BARE);
    expect(await issued.helm('upgrade', CHART, ...values)).not.toContain('token');
    const paths = await pathsOf(issued);
    expect(paths).toMatch(/^\/mutate\/([0-9a-f]{32}),\/validate\/\1$/);
    await issued.helm('upgrade', CHART, ...values);
    expect(await pathsOf(issued)).toBe(paths);
  });

  test('--reset-then-reuse-values from 0.1.0 keeps the Pod as it was, and takes new values', async () => {
    const reused = release('reused');
    await reused.helm('install', RELEASED, '--set', 'networkPolicy.enabled=true');
    const [before, terms] = [await reused.pod(), await termsOf(reused)];
    const peers = ['--set', 'networkPolicy.metricsPeers[0].ipBlock.cidr=10.0.0.0/8'];
    const notes = await reused.helm(
      'upgrade',
      CHART,
      '--reset-then-reuse-values',
      ...peers,
      '--set',
      'store.enabled=false,decisions.enabled=false',
    );
    expect(notes).toContain('everyone can reach the webhook port');
    expect([await reused.pod(), await termsOf(reused)]).toEqual([before, terms]);

    await reused.helm(
      'upgrade',
      CHART,
      '--reset-then-reuse-values',
      '--set',
      'port=10250,podSecurityContext.fsGroup=2000',
    );
    expect((await reused.pod()).spec).toMatchObject({
      securityContext: { ...before.spec.securityContext, fsGroup: 2000 },
      containers: [{ ports: [{ containerPort: 10250 }, { containerPort: 8080 }] }],
    });
  });
});
