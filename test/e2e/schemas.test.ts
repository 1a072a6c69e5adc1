import { once } from 'node:events';
import { createServer } from 'node:net';
import { beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { compileDefinition } from '../../src/engine/shape/openapi.js';
import { loadSchemas } from '../../src/io/input/crd-files.js';
import { loadKubeConfig } from '../../src/io/kube/kubeconfig.js';
import { schemaApi } from '../../src/io/schemas/schema-api.js';
import { SchemaStore } from '../../src/io/schemas/schema-store.js';
import { startBalancer } from '../support/balancer.js';
import { succeeded } from '../support/control-plane.js';
import {
  applyDefinition,
  awaitPublished,
  DEFINITIONS,
  definitionOf,
  EVERYTHING,
  openApiDocument,
  struct,
  text,
} from '../support/definitions.js';
import { startGuard } from '../support/guard-process.js';
import { CUSTOM_KINDS } from '../support/kinds.js';
import { clobber } from '../support/objects.js';
import { jsonLines, scratchFile } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');
const CONFIGURATIONS = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const at = (schema, path) =>
  path.split('.').reduce((node, step) => (step === '*' ? (node.items ?? node.entries) : node.fields.get(step)), schema);
const loaded = (guard) =>
  Promise.all(['patchguard_schema_kinds', 'patchguard_schemas_missing'].map((name) => guard.metric(name)));

describe.skipIf(!kubernetes)('schemas from a cluster', () => {
  let cluster, unprivileged;
  const apiFor = (kubeconfig, names = {}) => schemaApi(loadKubeConfig({ kubeconfig }), names);
  const storeOf = (file) => new SchemaStore(apiFor(file), { refreshed() {}, failed() {} });

  /** Its selector matches nothing, so it is never called. */
  async function guardGroups(name, apiGroups) {
    const webhook = {
      name: 'validate.patchguard.io',
      clientConfig: { service: { namespace: 'default', name: 'none' } },
      rules: [{ operations: ['UPDATE'], apiGroups, apiVersions: ['*'], resources: ['*'] }],
      matchConditions: [{ name: 'never', expression: 'false' }],
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    };
    const body = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name },
      webhooks: [webhook],
    };
    succeeded(
      await cluster.call('PATCH', `${CONFIGURATIONS}/${name}?fieldManager=installer`, body, {
        'content-type': 'application/apply-patch+yaml',
      }),
    );
  }

  beforeAll(async () => {
    cluster = await sharedCluster();
    for (const { definition } of CUSTOM_KINDS) await awaitPublished(cluster, definition);
    await cluster.createNamespace('plain');
    const accounts = '/api/v1/namespaces/plain/serviceaccounts';
    succeeded(await cluster.call('POST', accounts, { metadata: { name: 'nobody' } }));
    unprivileged = cluster.kubeconfigFor(
      succeeded(await cluster.call('POST', `${accounts}/nobody/token`, {})).body.status.token,
    );
  });

  test('are what the same CRDs give as files, and need no RBAC', async () => {
    const everything = definitionOf('shapes.example', 'Shape', { v2: EVERYTHING, v1: struct({ name: text }) });
    Object.assign(everything.spec.versions[0].schema.openAPIV3Schema, { required: ['spec', 'metadata'] });
    everything.spec.versions[1].schema.openAPIV3Schema = {
      type: 'object',
      'x-kubernetes-preserve-unknown-fields': true,
    };
    await applyDefinition(cluster, everything);
    await awaitPublished(cluster, everything);
    const store = storeOf(unprivileged);
    await store.refresh(0);
    const kinds = [everything, ...CUSTOM_KINDS.map(({ definition }) => definition)].flatMap(compileDefinition);
    expect(kinds.map(({ apiVersion, kind }) => store.of(apiVersion, kind))).toEqual(kinds.map(({ schema }) => schema));
  });

  test('describe built-in kinds, as their saved documents do', async () => {
    const store = storeOf(unprivileged);
    await store.refresh(0);
    const deployment = store.of('apps/v1', 'Deployment');
    const container = at(deployment, 'spec.template.spec.containers.*');
    expect(container.required).toEqual(['name']);
    expect([at(container, 'ports').keys, at(container, 'args').keys]).toEqual([
      ['containerPort', 'protocol'],
      undefined,
    ]);
    expect([at(container, 'name'), at(container, 'ports.*.protocol')]).toEqual([{}, { default: 'TCP' }]);
    expect(at(store.of('v1', 'ConfigMap'), 'data')).toEqual({ entries: {} });
    const props = at(
      store.of('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
      'spec.versions.*.schema.openAPIV3Schema',
    );
    expect(at(props, 'properties.*')).toBe(props);

    const saved = await loadSchemas([scratchFile('apps.json', await openApiDocument(cluster, 'apps/v1'))]);
    expect(saved.of('apps/v1', 'Deployment')).toEqual(deployment);
  });

  test('follow a CRD that is added, upgraded and deleted', async () => {
    const store = storeOf(cluster.kubeconfig);
    await store.start();
    const spec = () => store.of('life.example/v1', 'Life')?.fields.get('spec');
    const life = (more) => definitionOf('life.example', 'Life', { v1: struct({ zone: text }, more) });
    await applyDefinition(cluster, life());
    await expect.poll(spec).toEqual({ fields: new Map([['zone', {}]]) });
    await applyDefinition(cluster, life({ required: ['zone'] }));
    await expect.poll(() => spec().required).toEqual(['zone']);
    succeeded(await cluster.call('DELETE', `${DEFINITIONS}/${life().metadata.name}`));
    await expect.poll(spec, { timeout: 40_000 }).toBeUndefined();
  });

  test('come by the current hash where the one asked for is out of date', async () => {
    const api = apiFor(unprivileged);
    const { url } = await api.document('/openapi/v3/apis/apps/v1?hash=0');
    expect(url).toBe((await api.index()).get('apps/v1'));
  });

  test('are loaded for the guarded groups before a replica is ready, and follow those groups', async () => {
    await guardGroups('narrow', ['example.com', 'later.example']);
    const guard = await startGuard({
      args: ['--kubeconfig', cluster.kubeconfig, '--validating-webhook=narrow', '--mutating-webhook=absent'],
    });
    const lines = jsonLines(guard.stderr).filter(({ msg }) => /^(schemas|ready)/.test(msg));
    expect(lines).toMatchObject([{ msg: 'schemas loaded', kinds: 3 }, { msg: 'ready' }]);
    expect(await loaded(guard)).toEqual([3, 0]);

    await applyDefinition(cluster, definitionOf('later.example', 'Late', { v1: struct({}) }));
    await expect.poll(() => loaded(guard)).toEqual([4, 0]);
    await guardGroups('narrow', ['example.com', 'later.example', 'fleet.cattle.io']);
    await expect.poll(() => loaded(guard)).toEqual([5, 0]);
    expect(await guard.stop()).toBe(0);
  });

  test('are loaded for all groups where nothing says which are guarded', async () => {
    await guardGroups('some', ['example.com']);
    await guardGroups('wide', ['*']);
    const groups = (file, validatingWebhook) => apiFor(file, { validatingWebhook }).guardedGroups();
    expect(await groups(cluster.kubeconfig, 'some')).toEqual(new Set(['example.com']));
    const unknown = [
      groups(unprivileged, 'some'),
      ...['wide', 'absent', undefined].map((name) => groups(cluster.kubeconfig, name)),
    ];
    expect(await Promise.all(unknown)).toEqual(['all', 'all', 'all', 'all']);
  });

  test('do not hold up a replica whose API server never answers, and come once it does', async () => {
    const silent = createServer((socket) => socket.on('error', () => {}));
    await once(silent.listen(0, '127.0.0.1').unref(), 'listening');
    onTestFinished(() => void silent.close());
    const way = Object.assign(await startBalancer(), { ports: [silent.address().port] });
    const { token } = succeeded(await cluster.call('POST', '/api/v1/namespaces/plain/serviceaccounts/nobody/token', {}))
      .body.status;
    const guard = await startGuard({
      mode: 'enforce',
      args: ['--kubeconfig', cluster.kubeconfigFor(token, `https://127.0.0.1:${way.port}`)],
    });
    expect([(await guard.probe('/readyz')).status, await loaded(guard)]).toEqual([200, [0, 1]]);
    expect((await guard.review('validate', clobber())).allowed).toBe(false);
    await expect.poll(() => guard.stderr).toMatch(/"cause":"cannot read \/openapi\/v3: .*"msg":"schemas are missing/);

    way.ports = [cluster.port];
    await expect.poll(() => guard.metric('patchguard_schemas_missing'), { timeout: 40_000 }).toBe(0);
    expect(await guard.metric('patchguard_schema_kinds')).toBeGreaterThan(50);
    expect(await guard.stop()).toBe(0);
  });
});
