import { objectIn } from './actors.js';
import { succeeded } from './control-plane.js';
import { startGuard } from './guard-process.js';
import { ConfigMap, CUSTOM_KINDS } from './kinds.js';
import { until } from './processes.js';

const CONFIGURATIONS = { mutate: 'mutatingwebhookconfigurations', validate: 'validatingwebhookconfigurations' };
const COMINGS_AND_GOINGS = {
  operations: ['CREATE', 'DELETE'],
  apiGroups: ['', 'apps', 'example.com'],
  apiVersions: ['*'],
  resources: ['configmaps', 'deployments', 'widgets'],
};
export const BOTH_HOOKS = ['mutate', 'validate'];

/** Sends the namespace's writes to `port`, failing closed so that a broken answer shows. */
export async function registerHooks(
  cluster,
  namespace,
  { port, ca },
  { hooks = BOTH_HOOKS, selector, updatesOnly } = {},
) {
  for (const hook of hooks) {
    const webhook = {
      name: `${hook}.patchguard.io`,
      clientConfig: { url: `https://127.0.0.1:${port}/${hook}`, caBundle: ca.toString('base64') },
      rules: [
        { operations: ['UPDATE'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'] },
        ...(hook === 'validate' && !updatesOnly ? [COMINGS_AND_GOINGS] : []),
      ],
      admissionReviewVersions: ['v1'],
      sideEffects: 'NoneOnDryRun',
      failurePolicy: 'Fail',
      matchConditions: [
        { name: 'scope', expression: selector ?? `has(request.namespace) && request.namespace == "${namespace}"` },
      ],
    };
    const path = `/apis/admissionregistration.k8s.io/v1/${CONFIGURATIONS[hook]}`;
    succeeded(await cluster.call('POST', path, { metadata: { name: namespace }, webhooks: [webhook] }));
  }
}

/** Configurations take effect through a watch, so it writes until the guard has been called at each hook. */
export async function awaitHooks(object, guard, hooks = BOTH_HOOKS) {
  await object.person().create({});
  let turn = 0;
  await until(async () => {
    await object.person().merge({ metadata: { labels: { turn: `${turn++}` } } });
    const counts = hooks.map((hook) => guard.metric('patchguard_review_duration_seconds_count', `stage="${hook}"`));
    return (await Promise.all(counts)).every(Boolean);
  }, guard);
}

/**
 * A guard loads the schemas of the groups in the configuration that it is named. All of them would take it seconds.
 * That configuration's path is bare, so the guard asks for no token.
 */
async function withFewSchemas(cluster) {
  const apiGroups = [
    ...new Set(['', 'apps', ...CUSTOM_KINDS.map(({ definition }) => definition.spec.group), 'versions.example']),
  ];
  const webhook = {
    name: 'schemas.example.com',
    clientConfig: { url: 'https://127.0.0.1:1/validate' },
    rules: [{ operations: ['CONNECT'], apiGroups, apiVersions: ['none'], resources: ['none'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  await cluster.call('POST', `/apis/admissionregistration.k8s.io/v1/${CONFIGURATIONS.validate}`, {
    metadata: { name: 'schemas' },
    webhooks: [webhook],
  });
  return ['--kubeconfig', cluster.kubeconfig, '--validating-webhook', 'schemas'];
}

/** A new namespace, watched by a patchguard process of its own. */
export async function guardedNamespace(cluster, namespace, { hooks, selector, args = [], ...options } = {}) {
  await cluster.createNamespace(namespace);
  const guard = await startGuard({ ...options, args: [...(await withFewSchemas(cluster)), ...args] });
  await registerHooks(cluster, namespace, guard, { hooks, selector });
  await awaitHooks(objectIn(cluster, namespace, ConfigMap), guard, hooks);
  return {
    guard,
    object: (kind, name) => objectIn(cluster, namespace, kind, name),
    /** Most tests change a value beside what they test, so a plain overwrite is listed only where it is asked for. */
    findings: (object, rule) =>
      guard
        .findings()
        .filter(
          (finding) =>
            finding.object.name === object.name && (rule ? finding.rule === rule : finding.reason !== 'overwritten'),
        ),
    events: (object) => cluster.events(namespace, object.name),
  };
}
