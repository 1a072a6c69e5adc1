import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { installManifest } from '../../scripts/install-manifest.js';
import { policyCrdSchema } from '../../scripts/policy-crd-schema.js';
import { valuesSchema } from '../../scripts/values-schema.js';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { objectsOf } from '../support/chart-install.js';
import { ROOT } from '../support/processes.js';

const { helm } = inject('tools');
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const ofKind = (values, kind) =>
  objectsOf(installManifest(helm, values)).filter((object) => object.kind.endsWith(kind));
const webhooks = (values) => ofKind(values, 'WebhookConfiguration').map(({ webhooks }) => webhooks[0]);

describe.skipIf(!helm)('the chart', () => {
  test('is what install.yaml and the values schema were rendered from (npm run render)', () => {
    expect(read('deploy/chart/values.schema.json')).toBe(valuesSchema());
    expect(read('deploy/chart/files/policy-spec.yaml')).toBe(policyCrdSchema());
    expect(read('deploy/install.yaml')).toBe(installManifest(helm));
    expect(read('deploy/chart/Chart.yaml')).toContain(`appVersion: ${JSON.parse(read('package.json')).version}\n`);
  });

  test('keeps both CRDs from Helm and Argo CD, and leaves both to another release if told to', () => {
    const annotations = {
      'helm.sh/resource-policy': 'keep',
      'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
    };
    expect(ofKind({}, 'CustomResourceDefinition')).toMatchObject([
      { metadata: { annotations } },
      { metadata: { annotations } },
    ]);
    expect(ofKind({ store: { installCRD: false } }, 'CustomResourceDefinition')).toEqual([]);
  });

  test('has safe defaults and no key material', () => {
    const safe = {
      failurePolicy: 'Ignore',
      timeoutSeconds: 2,
      sideEffects: 'NoneOnDryRun',
    };
    const updates = { operations: ['UPDATE'], resources: ['*', '*/status', '*/scale'] };
    const deletions = [
      { operations: ['CREATE', 'DELETE'], resources: ['*'] },
      { operations: ['DELETE'], resources: ['customresourcedefinitions'] },
    ];
    expect(webhooks({})).toMatchObject([
      { ...safe, rules: [updates] },
      { ...safe, rules: [updates, ...deletions] },
    ]);
    expect(read('deploy/install.yaml')).not.toMatch(/caBundle|BEGIN|LS0tLS1C/);
  });

  test.each([
    [{}, 'Ignore'],
    [{ mode: 'enforce', dryRun: true }, 'Ignore'],
    [{ mode: 'enforce' }, 'Fail'],
    [{ policy: { mode: 'repair' } }, 'Fail'],
  ])('fails closed only outside dry-run: %j', (values, expected) => {
    expect(webhooks({ ...values, webhook: { failurePolicy: 'Fail' } })[0].failurePolicy).toBe(expected);
  });

  test('drops the mutating hook along with the right to patch it', () => {
    expect(installManifest(helm, { webhook: { mutating: false } })).not.toMatch(/mutating/i);
  });

  test('with cert-manager and no store may only send Events, and reads only the schemas of its groups', () => {
    const values = { certManager: { enabled: true }, store: { enabled: false } };
    const rights = ofKind(values, 'Role').flatMap(({ rules }) =>
      rules.map(({ resources, verbs }) => `${verbs} ${resources}`),
    );
    expect(rights).toEqual([
      'create,patch events',
      'get validatingwebhookconfigurations,mutatingwebhookconfigurations',
      'list,watch policies',
    ]);
    expect(ofKind(values, 'Deployment')[0].spec.template.spec.containers[0].args).toContain(
      '--validating-webhook=zz-patchguard',
    );
    const [{ secret }] = ofKind(values, 'Deployment')[0].spec.template.spec.volumes.filter(
      ({ name }) => name === 'tls',
    );
    expect(ofKind(values, 'Certificate')).toContainEqual(
      expect.objectContaining({
        spec: expect.objectContaining({
          secretName: secret.secretName,
          dnsNames: ['patchguard.patchguard-system.svc'],
        }),
      }),
    );
  });

  test("leaves the paths to the replicas, or with cert-manager holds the user's token or a new one", () => {
    const paths = (certManager) => webhooks({ certManager }).map(({ clientConfig }) => clientConfig.service.path);
    const token = 'a'.repeat(32);
    expect(paths({})).toEqual([undefined, undefined]);
    expect(paths({ enabled: true, token })).toEqual([`/mutate/${token}`, `/validate/${token}`]);
    expect(paths({ enabled: true })).not.toEqual(paths({ enabled: true }));
  });

  test('renders its optional parts', () => {
    const on = { enabled: true };
    const values = {
      autoscaling: on,
      networkPolicy: { ...on, metricsPeers: [{ podSelector: {} }] },
      serviceMonitor: { ...on, labels: { release: 'a' } },
      alerts: on,
      nodeSelector: { pool: 'a' },
    };
    const byKind = Object.fromEntries(ofKind(values, '').map((object) => [object.kind, object]));
    expect(byKind).toMatchObject({
      HorizontalPodAutoscaler: { spec: { minReplicas: 2 } },
      NetworkPolicy: { spec: { policyTypes: ['Ingress'] } },
      ServiceMonitor: { metadata: { labels: { release: 'a' } } },
      PrometheusRule: { spec: objectsOf(read('deploy/chart/files/alerts.yaml'))[0] },
      Deployment: { spec: { template: { spec: { nodeSelector: { pool: 'a' } } } } },
    });
    expect(byKind.Deployment.spec.replicas).toBeUndefined();
  });

  test('hands the server a policy that it reads, where helm took `off` for false', () => {
    const [{ data }] = ofKind({ mode: 'enforce', policy: { rules: { 'write-loop': false } } }, 'ConfigMap');
    expect(parsePolicy(data['policy.yaml'], 'policy.yaml')).toMatchObject({
      mode: 'enforce',
      rules: { 'write-loop': 'off' },
    });
  });

  test.each([
    [{ replica: 3 }, 'replica'],
    [{ certManager: { token: 'short' } }, 'token'],
    [{ policy: { protekt: [] } }, 'protekt'],
    [{ webhook: { extraGroups: ['*.cluster.x-k8s.io'] } }, 'extraGroups'],
    [{ mode: 'repair', webhook: { mutating: false } }, 'repair mode needs webhook.mutating'],
  ])('refuses %j', (values, message) => expect(() => installManifest(helm, values)).toThrow(message));
});

test('the alerts use metrics that exist', () => {
  const names = new Metrics().registry.getMetricsAsArray().map(({ name }) => name);
  for (const [used] of read('deploy/chart/files/alerts.yaml').matchAll(/patchguard_\w+/g))
    expect(names).toContain(used.replace('_bucket', ''));
});
