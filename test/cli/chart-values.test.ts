import { describe, expect, inject, test } from 'vitest';
import { installManifest } from '../../scripts/install-manifest.js';
import { objectsOf } from '../support/chart-install.js';

const { helm } = inject('tools');

function render(values) {
  const objects = objectsOf(installManifest(helm, values));
  const deployment = objects.find(({ kind }) => kind === 'Deployment').spec;
  const configurations = objects.filter(({ webhooks }) => webhooks);
  const pod = deployment.template.spec;
  const hooks = configurations.map(({ webhooks }) => webhooks[0]);
  return { objects, deployment, pod, container: pod.containers[0], configurations, hooks };
}

describe.skipIf(!helm)("the chart's values", () => {
  test('move the ports, which everything else knows by name', () => {
    const { container, objects } = render({ port: 10250, metricsPort: 9090 });
    expect(container.args).toEqual(expect.arrayContaining(['--port=10250', '--metrics-port=9090']));
    expect(container.ports).toEqual([
      { name: 'https', containerPort: 10250 },
      { name: 'metrics', containerPort: 9090 },
    ]);
    expect(objects.find(({ kind }) => kind === 'Service').spec.ports).toMatchObject([
      { port: 443, targetPort: 'https' },
      { port: 8080, targetPort: 'metrics' },
    ]);
  });

  test('add to the Pod', () => {
    const term = { topologyKey: 'topology.kubernetes.io/zone', labelSelector: { matchLabels: { team: 'a' } } };
    const values = {
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
      extraArgs: ['--audit-log', '/audit/a: b.jsonl'],
      extraEnv: [{ name: 'NODE', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
      extraVolumes: [{ name: 'audit', emptyDir: {} }],
      extraVolumeMounts: [{ name: 'audit', mountPath: '/audit' }],
    };
    const { pod, container } = render(values);
    expect(pod.affinity).toEqual(values.affinity);
    expect(container.args.slice(-2)).toEqual(values.extraArgs);
    expect(container.env).toEqual(values.extraEnv);
    expect(pod.volumes).toMatchObject([{ name: 'policy' }, ...values.extraVolumes]);
    expect(container.volumeMounts).toMatchObject([{ name: 'policy' }, ...values.extraVolumeMounts]);
  });

  test('label the Pod, and cannot take it out of the selector', () => {
    const podLabels = { cost: '12', 'app.kubernetes.io/name': 'other', 'app.kubernetes.io/instance': 'other' };
    const { deployment } = render({ podLabels });
    const own = { 'app.kubernetes.io/name': 'patchguard', 'app.kubernetes.io/instance': 'patchguard' };
    expect(deployment.selector.matchLabels).toEqual(own);
    expect(deployment.template.metadata.labels).toEqual({ ...own, cost: '12' });
  });

  test('change the security contexts field by field', () => {
    const { pod, container } = render({
      podSecurityContext: { runAsUser: 1000680000, seccompProfile: null },
      securityContext: { readOnlyRootFilesystem: false, capabilities: { add: ['NET_BIND_SERVICE'] } },
    });
    expect(pod.securityContext).toEqual({ runAsNonRoot: true, runAsUser: 1000680000, seccompProfile: null });
    expect(container.securityContext).toEqual({
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: false,
      capabilities: { add: ['NET_BIND_SERVICE'], drop: ['ALL'] },
    });
  });

  test("put the Pod on the host's network, where a rollout needs no spare node", () => {
    const { pod, deployment } = render({ hostNetwork: true });
    expect(pod).toMatchObject({ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' });
    expect(deployment.strategy.rollingUpdate.maxUnavailable).toBe(1);
  });

  test("annotate both configurations, beside cert-manager's annotation", () => {
    const annotations = { team: 'a', 'admissions.enforcer/disabled': 'false' };
    const { configurations } = render({ webhook: { annotations }, certManager: { enabled: true } });
    const all = { ...annotations, 'cert-manager.io/inject-ca-from': 'patchguard-system/patchguard' };
    expect(configurations.map(({ metadata }) => metadata.annotations)).toEqual([all, all]);
  });

  test('narrow both hooks, and cannot bring its own namespace in', () => {
    const key = 'kubernetes.io/metadata.name';
    const wanted = { key, operator: 'In', values: ['patchguard-system', 'prod'] };
    const matchLabels = { guarded: 'true' };
    const { hooks } = render({
      webhook: { namespaceSelector: { matchLabels, matchExpressions: [wanted] }, objectSelector: { matchLabels } },
    });
    const matchExpressions = [
      { key, operator: 'NotIn', values: ['kube-system', 'kube-node-lease', 'patchguard-system'] },
      { key: 'patchguard.io/ignore', operator: 'NotIn', values: ['true'] },
      wanted,
    ];
    const narrowed = { namespaceSelector: { matchLabels, matchExpressions }, objectSelector: { matchLabels } };
    expect(hooks).toMatchObject([narrowed, narrowed]);
  });

  test.each([
    [{ port: 8080 }, 'must differ'],
    [{ port: 65536 }, 'port'],
    [{ port: 10250, hostNetwork: true }, "the kubelet's"],
    [{ extraArgs: ['--mode=repair'] }, 'set the value mode'],
    [{ extraArgs: ['--port', '9443'] }, 'set the value port'],
    [{ extraEnv: [{ name: 'PATCHGUARD_DRY_RUN', value: 'true' }] }, 'set the value dryRun'],
    [{ webhook: { namespaceSelector: { guarded: 'true' } } }, 'guarded'],
    [{ networkPolicy: { enabled: true } }, 'admits everyone'],
    [{ hostNetwork: true, networkPolicy: { enabled: true, metricsPeers: [{ podSelector: {} }] } }, 'hostNetwork'],
  ])('are refused: %j', (values, message) => expect(() => render(values)).toThrow(message));

  test.each(['apiServerPeers', 'metricsPeers'])('may close one port alone, with %s', (key) => {
    const peers = [{ ipBlock: { cidr: '10.0.0.0/28' } }];
    const { objects } = render({ networkPolicy: { enabled: true, [key]: peers } });
    const { ingress } = objects.find(({ kind }) => kind === 'NetworkPolicy').spec;
    expect(ingress.map(({ from }) => from)).toEqual(key === 'apiServerPeers' ? [peers, []] : [[], peers]);
  });
});

const within = (namespace, behaviour) => ({ namespaces: [namespace], ...behaviour });
const enforce = { mode: 'enforce' };
const repair = { mode: 'repair' };
const repairSpec = { rules: { 'spec-clobber': 'repair' } };
const denySpec = { rules: { 'spec-clobber': 'deny' } };

describe.skipIf(!helm)('failurePolicy: Fail', () => {
  test.each([
    [{ policy: { overrides: [within('a', enforce)] } }, 'Fail'],
    [{ mode: 'dry-run', policy: { overrides: [within('a', denySpec), within('b', repair)] } }, 'Fail'],
    [{ dryRun: true, policy: { overrides: [within('a', enforce)] } }, 'Ignore'],
    [{ policy: { ...denySpec, overrides: [within('a', { mode: 'dry-run' }), within('b', denySpec)] } }, 'Ignore'],
    [{ policy: null }, 'Ignore'],
  ])('with %j gives %s', (values, failurePolicy) => {
    const { hooks } = render({ ...values, webhook: { failurePolicy: 'Fail' } });
    expect(hooks).toMatchObject([{ failurePolicy }, { failurePolicy }]);
  });
});

describe.skipIf(!helm)('the validating hook alone', () => {
  const alone = (values) => render({ ...values, webhook: { mutating: false } }).hooks;

  test.each([
    [{ overrides: [within('a', repair)] }, 'policy.overrides[0]: repair mode'],
    [{ ...enforce, ...repairSpec }, 'policy.rules.spec-clobber: repair'],
    [{ ...enforce, rules: { 'timestamp-only': 'repair', 'status-drop': false } }, 'timestamp-only: repair'],
    [{ ...enforce, overrides: [within('a', repairSpec)] }, 'policy.overrides[0].rules.spec-clobber: repair'],
    [{ ...repairSpec, overrides: [within('a', enforce)] }, 'policy.rules.spec-clobber: repair'],
    [{ overrides: [within('a', enforce), { kinds: ['Machine'], ...repairSpec }] }, '[1].rules.spec-clobber: repair'],
  ])('is refused beside %j', (policy, setting) => {
    expect(() => alone({ policy })).toThrow(`${setting} needs webhook.mutating`);
  });

  test.each([
    [{ policy: enforce }],
    [{ policy: repairSpec }],
    [{ mode: 'enforce', policy: repair }],
    [{ dryRun: true, policy: { overrides: [within('a', repair)] } }],
  ])('is enough for %j, which repairs nothing', (values) => expect(alone(values)).toHaveLength(1));
});
