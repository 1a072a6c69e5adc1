import { beforeAll, describe, expect, inject, test } from 'vitest';
import { succeeded } from '../support/control-plane.js';
import { startConversionWebhook } from '../support/conversion-webhook.js';
import { applyDefinition, awaitPublished, definitionOf, integer, struct, text } from '../support/definitions.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');

/** What v1 calls `net`, v2 calls `network`. */
const NAMES = { 'versions.example/v1': 'net', 'versions.example/v2': 'network' };
const [OLD, NEW] = Object.keys(NAMES).map((apiVersion) => ({ apiVersion, kind: 'Pool', plural: 'pools' }));
const network = { vpc: 'main', subnet: 'a' };

function convert(object, apiVersion) {
  const { [NAMES[object.apiVersion]]: value, ...rest } = object.spec ?? {};
  return { ...object, spec: object.spec && { ...rest, [NAMES[apiVersion]]: value } };
}

function pools(conversion, required) {
  const spec = (name) =>
    struct({ size: integer, zone: text, tier: text, [name]: struct({ vpc: text, subnet: text }) }, { required });
  return definitionOf('versions.example', 'Pool', { v2: spec('network'), v1: spec('net') }, { conversion });
}

const claimsOf = ({ metadata }, name) =>
  metadata.managedFields
    .filter(({ manager }) => manager === name)
    .map(({ apiVersion, operation, fieldsV1 }) => ({ apiVersion, operation, fieldsV1 }));

describe.skipIf(!kubernetes)('a kind with two versions', () => {
  let cluster, conversion, enforce, repair;
  beforeAll(async () => {
    cluster = await sharedCluster();
    conversion = await startConversionWebhook(convert);
    await applyDefinition(cluster, pools(conversion));
    await awaitPublished(cluster, pools(conversion));
    [enforce, repair] = await Promise.all(
      ['enforce', 'repair'].map((mode) =>
        guardedNamespace(cluster, mode, { mode, policy: 'protect: [{ names: [guarded-*], paths: [spec.net*] }]' }),
      ),
    );
  });

  /** Made through one version, with a client of the other. */
  async function made(namespace, [own, other], maker = (pool) => pool.person(), name?) {
    const pool = namespace.object(own, name);
    await maker(pool).create({ spec: { size: 1, zone: 'a', tier: 'b', [NAMES[own.apiVersion]]: network } });
    return { pool, through: namespace.object(other, pool.name) };
  }

  /** Findings come in order, so once a later one is in the log, none of this object's is still on its way. */
  async function settledFindings(namespace, object) {
    const { pool } = await made(namespace, [NEW, OLD]);
    await pool.controller('careless').merge({ spec: { size: 2, network: null } });
    await expect.poll(() => namespace.findings(pool)).not.toEqual([]);
    return namespace.findings(object);
  }

  describe.for([
    ['old', [NEW, OLD]],
    ['new', [OLD, NEW]],
  ])('written through the %s one', ([, versions]) => {
    const renamed = NAMES[versions[1].apiVersion];
    const drop = { spec: { size: 2, [renamed]: null } };

    test('a plain write raises nothing', async () => {
      for (const namespace of [enforce, repair]) {
        const { pool, through } = await made(namespace, versions);
        succeeded(await through.controller('scaler').merge({ spec: { size: 2 } }));
        const { body } = succeeded(await through.controller('scaler').update(({ spec }) => spec.size++));
        expect([body.spec[renamed], await settledFindings(namespace, pool)]).toEqual([network, []]);
      }
    });

    test('the owner removes its own renamed subtree, and raises nothing', async () => {
      for (const namespace of [enforce, repair]) {
        const { pool, through } = await made(namespace, versions, (object) => object.controller('owner'));
        const { body } = succeeded(await through.controller('owner').merge(drop));
        expect([body.spec[renamed], await settledFindings(namespace, pool)]).toEqual([undefined, []]);
      }
    });

    test("the loss of another's renamed subtree is denied", async () => {
      const { pool, through } = await made(enforce, versions);
      expect((await through.controller('careless').merge(drop)).code).toBe(403);
      await expect
        .poll(() => enforce.findings(pool)[0])
        .toMatchObject({
          rule: 'spec-clobber',
          severity: 'error',
          action: 'denied',
          paths: [`spec.${renamed}`],
          owners: ['kubectl-create'],
        });
    });

    test("or repaired, with the owner's claim given back and nothing stored for the repeat", async () => {
      const { pool, through } = await made(repair, versions, undefined, `guarded-${renamed}`);
      const [{ fieldsV1, ...entry }] = claimsOf(await pool.read(), 'kubectl-create');
      const { 'f:size': _taken, ...kept } = fieldsV1['f:spec'];
      const first = succeeded(await through.controller('careless').merge(drop));
      expect(first.body.spec).toMatchObject({ size: 2, [renamed]: network });
      expect(claimsOf(first.body, 'kubectl-create')).toEqual([{ ...entry, fieldsV1: { 'f:spec': kept } }]);
      await expect.poll(() => repair.findings(pool)[0]).toMatchObject({ rule: 'spec-clobber', action: 'repaired' });
      expect((await through.controller('careless').merge(drop)).raw).toBe(first.raw);
    });
  });

  test('a field that an upgrade makes required is protected by the running guards', async () => {
    const dropZone = async (namespace) => {
      const { pool } = await made(namespace, [NEW, OLD]);
      return { pool, ...(await pool.controller('careless').merge({ spec: { zone: null } })) };
    };
    expect((await dropZone(enforce)).code).toBe(200);

    await applyDefinition(cluster, pools(conversion, ['zone']));
    // The API server's own answer is a 422, from before the guard has the new schema.
    await expect.poll(async () => (await dropZone(enforce)).code, { interval: 500 }).toBe(403);
    await expect.poll(async () => (await dropZone(repair)).body.spec?.zone, { interval: 500 }).toBe('a');
    const { pool } = await dropZone(enforce);
    await expect
      .poll(() => enforce.findings(pool)[0])
      .toMatchObject({
        rule: 'spec-clobber',
        severity: 'error',
        reason: 'required',
        paths: ['spec.zone'],
      });
  });
});
