// Stands in for an operator's `go test`. Each argument is a package: the names of its tests, joined by commas.
// Packages run side by side, each with a control plane. A test has a kind of its own, and passes whatever its bug.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { objectIn, times } from './actors.js';
import { applyDefinition, definitionOf, integer, struct, text } from './definitions.js';
import { startEnvtest } from './envtest.js';
import { Secret } from './kinds.js';
import { until } from './processes.js';

const OWN = 'example.com/cleanup';
const READY = { type: 'Ready', status: 'True' };
const tidy = (change) => (object) => change(object.metadata, object);

const TESTS = {
  async Healthy({ operator, object }) {
    await operator.update(
      tidy((metadata) =>
        Object.assign(metadata, {
          labels: { ...metadata.labels, a: 'b' },
          finalizers: [...(metadata.finalizers ?? []), OWN],
        }),
      ),
    );
    await times(4, (turn) => operator.merge({ status: { at: new Date(turn * 1000).toISOString() } }, '/status'));
    const { finalizers } = (await object.read()).metadata;
    await operator.delete();
    const copyFromBefore = { metadata: { finalizers: finalizers.filter((name) => name !== OWN) } };
    assert.equal((await operator.merge(copyFromBefore)).code, 200);
    assert.equal((await object.get()).code, 404);
  },
  async Deleted({ operator, object }) {
    await operator.delete();
    assert.equal((await object.get()).code, 404);
  },
  async CleanedUp({ operator, object }) {
    await object
      .controller('other')
      .merge({ metadata: { finalizers: [...((await object.read()).metadata.finalizers ?? []), OWN] } });
    await operator.merge({ metadata: { finalizers: [] } });
    await operator.delete();
  },
  async Repointed({ operator, object }) {
    await object.controller('other').merge({ spec: { providerID: 'a://1' } });
    await operator.merge({ spec: { providerID: 'a://2' } });
  },
  async Secretive({ cluster }) {
    const writer = objectIn(cluster, 'default', Secret).controller('operator');
    await writer.create({ stringData: { password: 'hunter2-old' } });
    await writer.merge({ stringData: { password: 'hunter2-new' } });
  },
  async Preconditioned({ operator, object }) {
    const { resourceVersion } = (await object.read()).metadata;
    assert.equal((await operator.delete({ preconditions: { resourceVersion } })).code, 200);
    await until(async () => (await object.get()).code === 404, undefined, 10);
  },
  async Uninstalled({ cluster }) {
    const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/uninstalleds.example.com';
    await cluster.call('DELETE', path);
    await until(async () => (await cluster.call('GET', path)).code === 404, undefined, 20);
  },
  async Trimmed({ cluster }) {
    const path = '/apis/example.com/v1/namespaces/default/trimmeds';
    const headers = { 'user-agent': 'suite.test' };
    const object = { apiVersion: 'example.com/v1', kind: 'Trimmed', metadata: { name: 'b' } };
    const { body } = await cluster.call('POST', path, { ...object, spec: { size: 1, disk: { size: 1 } } }, headers);
    assert.equal((await cluster.call('PUT', `${path}/b`, { ...body, spec: { size: 1 } }, headers)).code, 200);
  },
  // A typed client sends an empty status, which gets the planted default.
  Typed: ({ operator }) => operator.update((object) => Object.assign(object, { status: {}, spec: { size: 2 } })),
  async Conditional({ operator, object }) {
    const { conditions = [] } = (await object.read()).status ?? {};
    await operator.merge({ status: { conditions: [...conditions, READY] } }, '/status');
  },
  Unconditional: ({ operator }) => operator.merge({ status: { conditions: [READY] } }, '/status'),
  Assigned: ({ operator }) =>
    operator.update(tidy((metadata) => Object.assign(metadata, { labels: {}, annotations: {}, finalizers: [OWN] }))),
  Rebuilt: ({ operator }) => operator.update((object) => Object.assign(object, { spec: { providerID: 'a://1' } })),
  Own: ({ operator }) => operator.update((object) => Object.assign(object, { spec: { size: 2 } })),
  Unfinalized: ({ operator }) => operator.merge({ metadata: { finalizers: [] } }),
  Labelled: ({ operator }) => operator.update(tidy((metadata) => Object.assign(metadata, { labels: { a: '<b>' } }))),
  Foreign: ({ operator }) => operator.update((object) => Object.assign(object, { spec: { size: 2 } })),
  Discarding: ({ operator }) =>
    operator.update((object) => Object.assign(object, { status: { at: 'now' }, spec: { ...object.spec, size: 2 } })),
  Looping: ({ operator }) =>
    times(6, (turn) => operator.merge({ status: { at: new Date(turn * 1000).toISOString() } }, '/status')),
  async Stale({ operator, object }) {
    const copy = await object.read();
    await operator.merge({ spec: { size: 2 } });
    await times(3, () => operator.merge(copy));
  },
  Counting: async ({ object }) => assert.equal((await object.read()).metadata.labels, undefined),
  Sweeping: ({ cluster }) =>
    cluster.call('DELETE', '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations'),
  async Busy({ cluster }) {
    const writer = async () => {
      const client = objectIn(cluster, 'default', {
        apiVersion: 'example.com/v1',
        kind: 'Busy',
        plural: 'busys',
      }).controller('operator');
      await client.create({ spec: { size: 0, providerID: 'x'.repeat(4000) } });
      for (let size = 1; size <= process.env.WRITES / 4; size++)
        await client.merge({ status: { at: `pass ${size}` } }, '/status');
    };
    await Promise.all([1, 2, 3, 4].map(writer));
  },
  Hanging: ({ cluster }) => sleep(120_000, console.log(`hanging ${process.pid} ${cluster.pid}`)),
};
const GROUPS = {
  Foreign: 'cloud.example.org',
  Own: 'cloud.example.org',
  Rebuilt: 'cloud.example.org',
  Repointed: 'cluster.x-k8s.io',
};

async function play(cluster, kind) {
  const group = GROUPS[kind] ?? 'example.com';
  const definition = definitionOf(group, kind, {
    v1: struct({ size: integer, providerID: text, disk: struct({ size: integer }) }),
  });
  const [version] = definition.spec.versions;
  version.subresources = { status: {} };
  const conditions = { type: 'array', items: struct({ type: text, status: text }) };
  const required = kind === 'Typed' ? ['at'] : [];
  version.schema.openAPIV3Schema.properties.status = { ...struct({ at: text, conditions }), required };
  await applyDefinition(cluster, definition);
  const object = objectIn(cluster, 'default', { apiVersion: `${group}/v1`, ...definition.spec.names }, 'a');
  const operator = object.controller('operator');
  await until(() => operator.create({ spec: { size: 1 } }));
  await TESTS[kind]({ cluster, object, operator });
}

await Promise.all(
  process.argv.slice(2).map(async (names) => {
    const cluster = await startEnvtest(process.env.MORE_FLAGS?.split(' '), Boolean(process.env.SLOW_START));
    const results = await Promise.allSettled(names.split(',').map((name) => play(cluster, name)));
    await cluster.stop();
    for (const { reason } of results) if (reason) throw reason;
    console.log(`ok ${names}`);
  }),
);
process.exit(0);
