// Losses that a plain diff cannot see, each beside its healthy twin.
import { describe, expect, test } from 'vitest';
import { restorableOf } from '../../src/tools/restore/restorable.js';
import { planRestore } from '../../src/tools/restore/restore-plan.js';
import { engine, patched, storedFinding, summary, verdictOf } from '../support/engine.js';
import { condition, edited, stored, writeOf } from '../support/objects.js';

const struct = (fields, more?) => ({ fields: new Map(Object.entries(fields)), ...more });
/** The verdicts with a schema for the spec in each version. */
function under(specs, policy = '') {
  const schemas = Object.fromEntries(
    Object.entries(specs).map(([version, spec]) => [`example.com/${version}`, struct({ spec, status: {} })]),
  );
  const judge = engine(policy, {}, { of: (apiVersion) => schemas[apiVersion] });
  return (review, hook = 'mutate') => summary(judge(review, hook));
}
const spec = { size: 1, zone: 'a', tier: 'b' };
const sets = (fields) => (object) => Object.assign(object.spec, fields);
const becomes = (from, to, options?) => writeOf(stored({ spec: { ...spec, ...from } }), sets(to), options);
const owner = { manager: 'creator' };

function restored(review, judge = engine()) {
  const { findings, exact } = judge(review);
  const finding = { ...findings[0], exact: exact.get(findings[0]) };
  return patched(review, planRestore(review.request.object, finding, restorableOf(finding).values).patch).spec;
}

describe('an atomic list', () => {
  const [gpu, drain, fresh] = ['gpu', 'drain', 'fresh'].map((key) => ({ key, effect: 'NoSchedule' }));
  const LOST = ['spec-clobber warning atomic-item spec.taints[key=drain]'];

  test('loses an item that gives way, or goes beside another change', () => {
    expect(verdictOf(becomes({ taints: [gpu, drain] }, { taints: [gpu, fresh] }))).toEqual(LOST);
    expect(verdictOf(becomes({ taints: [gpu, drain] }, { taints: [gpu], size: 2 }))).toEqual(LOST);
  });

  test('has a lone removal noted, and loses nothing to an addition or the manager that wrote it last', () => {
    expect(verdictOf(becomes({ taints: [gpu, drain] }, { taints: [gpu] }))).toEqual([
      'spec-clobber info atomic-item spec.taints[key=drain]',
    ]);
    expect(verdictOf(becomes({ taints: [gpu] }, { taints: [fresh, gpu], size: 2 }))).toEqual([]);
    expect(verdictOf(becomes({ taints: [gpu, drain] }, { taints: [gpu, fresh] }, owner))).toEqual([]);
  });

  test('tells two items of one key apart', () => {
    expect(verdictOf(becomes({ taints: [gpu, { ...gpu, effect: 'NoExecute' }] }, { taints: [gpu], size: 2 }))).toEqual([
      'spec-clobber warning atomic-item spec.taints[effect=NoExecute][key=gpu]',
    ]);
  });

  test('loses a field of an item, and not a value that changes', () => {
    const subnets = [{ id: 'a', cidr: '10.0.0.0/24' }];
    expect(verdictOf(becomes({ subnets }, { subnets: [{ id: 'a' }] }))).toEqual([
      'spec-clobber warning atomic-item spec.subnets[id=a].cidr',
    ]);
    expect(verdictOf(becomes({ subnets }, { subnets: [{ id: 'a', cidr: '10.0.1.0/24' }] }))).toEqual([]);
  });

  test('of scalars is named whole, since an argument may be a credential', () => {
    expect(verdictOf(becomes({ args: ['-a', '-b'] }, { args: ['-a'], size: 2 }))).toEqual([
      'spec-clobber warning atomic-item spec.args',
    ]);
    expect(verdictOf(becomes({ args: ['-a', '-b'] }, { args: ['-a', '-c'], size: 2 }))).toEqual([]);
  });

  test('warns of an item that is left empty, even by its last writer', () => {
    const before = edited(stored({ spec }), sets({ match: [{ header: 'x' }] }));
    expect(verdictOf(writeOf(before, sets({ match: [{}] })))).toEqual(['spec-clobber warning hollowed spec.match']);
    expect(verdictOf(writeOf(before, sets({ match: [{ path: '/' }] })))).toEqual([]);
  });

  test('is restored item by item, or whole while nothing newer is in it', () => {
    expect(restored(becomes({ taints: [gpu, drain] }, { taints: [gpu, fresh] })).taints).toEqual([gpu, drain, fresh]);
    const shortened = becomes({ zones: ['-a', '-b'] }, { zones: ['-a'], size: 2 });
    expect(restored(shortened).zones).toEqual(['-a', '-b']);
    const finding = storedFinding(shortened);
    expect(planRestore(stored({ spec: { zones: ['-c'] } }), finding, restorableOf(finding).values)).toEqual({
      patch: [],
      placed: [],
      obstacles: ['a newer value is in the way: spec.zones'],
    });
  });

  test.each([
    ['spec.rules[tier=gold].limit', { rules: [{ tier: 'gold', limit: 5 }] }, { rules: [{ tier: 'gold' }] }],
    ['spec.flags["--audit"]', { flags: ['--audit', '-v'] }, { flags: ['-v'] }],
  ])('can have %s protected', (path, from, to) => {
    const review = becomes(from, to, owner);
    const policy = `{ mode: repair, protect: [{ paths: ['${path}'] }] }`;
    expect([verdictOf(review), verdictOf(review, policy)]).toEqual([
      [],
      [`spec-clobber error protected ${path.replace(/\[".*/, '[*]')}`],
    ]);
    expect(patched(review, engine(policy)(review, 'mutate').patch)).toEqual(review.request.oldObject);
  });

  test('never makes an error of a loss beside it that was one thing', () => {
    const before = edited(stored({ spec: { ...spec, taints: [gpu, drain] } }), sets({ labels: { lease: 'x' } }), {
      manager: 'guest',
    });
    const findings = engine()(writeOf(before, sets({ size: 2, labels: {}, taints: [gpu] }))).findings;
    expect(findings.map(({ severity }) => severity)).toEqual(['warning']);
  });

  test('of conditions may not be wiped by its last writer where others write status too', () => {
    const wipes = (statusManager) => {
      const before = edited(
        stored({ spec, status: { phase: 'Up' } }, { statusManager }),
        ({ status }) => Object.assign(status, { conditions: [...'ABC'].map((type) => condition(type)) }),
        { subresource: 'status' },
      );
      return engine()(
        writeOf(before, ({ status }) => Object.assign(status, { conditions: [condition('Mine')] }), {
          subresource: 'status',
        }),
      ).findings;
    };
    expect(wipes('provider')).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('while setting status.conditions[type=Mine]') },
    ]);
    expect(wipes('controller')).toEqual([]);
  });
});

describe('a document in a string', () => {
  const roles = (...names) => names.map((name) => `- role: ${name}\n  groups: [${name}]\n`).join('');
  const rewrites = (from, to, options?, kind = 'ConfigMap') =>
    writeOf(
      stored({ apiVersion: 'v1', kind, data: { config: from, other: 'x' } }),
      ({ data }) => Object.assign(data, { config: to }),
      options,
    );

  test('loses an entry of YAML or a key of JSON', () => {
    expect(verdictOf(rewrites(roles('a', 'b'), roles('a')))).toEqual([
      'spec-clobber warning embedded data.config[role=b]',
    ]);
    expect(verdictOf(rewrites('{"a":{"b":1,"c":[1,2]}}', '{"a":{"c":[1]}}'))).toEqual([
      'spec-clobber warning embedded data.config.a.b data.config.a.c',
    ]);
  });

  test.each([
    ['is laid out anew with more in it', roles('a'), `[{"groups":["b"],"role":"b"},{"groups":["a"],"role":"a"}]`, {}],
    ['is rendered by its owner', roles('a', 'b'), roles('a'), owner],
    ['is a script', 'set -e\nrun a\n', 'set -e\n', {}],
    ['refers to itself', 'a: &a [*a]\nb: 1\n', 'a: &a [*a]\n', {}],
    ['is over the limit', `${roles('a', 'b')}# ${'x'.repeat(33_000)}`, roles('a'), {}],
  ])('loses nothing where it %s', (_name, from, to, options) =>
    expect(verdictOf(rewrites(from, to, options))).toEqual([]),
  );

  test("in a Secret is named by the Secret's key alone", () => {
    const decision = engine()(rewrites(btoa(roles('a', 'hidden')), btoa(roles('a')), {}, 'Secret'));
    expect(summary(decision)).toEqual(['spec-clobber warning embedded data.config']);
    expect(JSON.stringify(decision)).not.toContain('hidden');
  });

  test('cannot be restored, and restore says why', () => {
    expect(restorableOf(engine()(rewrites(roles('a', 'b'), roles('a'))).findings[0]).lacks).toContain(
      'data.config[role=b] were inside a JSON or YAML string',
    );
  });
});

describe('a schema', () => {
  test('makes the loss of a required field an error, even for its owner, until the API server has accepted the write', () => {
    const judge = under({ v1: struct({ zone: {} }, { required: ['zone'] }) });
    expect(judge(becomes({}, { zone: undefined }, owner))).toEqual(['spec-clobber error required spec.zone']);
    expect(judge(becomes({}, { tier: undefined }, owner))).toEqual(['spec-clobber info bare-removal spec.tier']);
    expect(judge(becomes({}, { zone: undefined }, owner), 'validate')).toEqual([
      'spec-clobber info bare-removal spec.zone',
    ]);
  });

  test('shows a false that returns as its default beside another change', () => {
    const judge = under({ v1: struct({ masked: { default: true } }) });
    expect(judge(becomes({ masked: false }, { masked: true, size: 2 }))).toEqual([
      'spec-clobber warning defaulted spec.masked',
    ]);
    expect(judge(becomes({ masked: false }, { masked: true }))).toEqual(['spec-clobber info defaulted spec.masked']);
    expect(judge(becomes({ masked: false }, { masked: true, size: 2 }, owner))).toEqual([]);
    const schemas = { of: () => struct({ spec: struct({ masked: { default: true } }) }) };
    expect(restored(becomes({ masked: false }, { masked: true, size: 2 }), engine('', {}, schemas)).masked).toBe(false);
  });

  test('lowers a removal that a rule may force, and no other', () => {
    const judge = under({ v1: struct({}, { rules: [['min', 'max']] }) });
    expect(judge(becomes({ min: 3, max: 9 }, { min: undefined, max: 2 }))).toEqual([
      'spec-clobber warning doubtful/validation-rule spec.min',
    ]);
    expect(judge(becomes({ min: 3, max: 9 }, { min: undefined, size: 2 }))).toEqual([
      'spec-clobber error collateral spec.min',
    ]);
  });

  test('lets one member of a union give way to another, and not to a stranger', () => {
    const judge = under({ v1: struct({}, { unions: [['inline', 'shared']] }) });
    expect(judge(becomes({ inline: { a: 1 } }, { inline: undefined, shared: { b: 1 } }))).toEqual([]);
    expect(judge(becomes({ inline: { a: 1 } }, { inline: undefined, other: { b: 1 } }))).toEqual([
      'spec-clobber error collateral spec.inline',
    ]);
  });

  test('tells a map of entries, whose key `type` switches nothing, from a struct', () => {
    const review = becomes({ options: { type: 'a', one: '1', two: '2' } }, { options: { type: 'b' } });
    expect(under({ v1: struct({ options: struct({ type: {} }) }) })(review)).toEqual([]);
    expect(under({ v1: struct({ options: { entries: {} } }) })(review)).toEqual([
      'spec-clobber error collateral spec.options.one spec.options.two',
    ]);
  });
});

describe('a write through a version that lacks a field', () => {
  const fields = { size: {}, zone: {}, tier: {} };
  function oldWrite(newFields, metadata?) {
    const review = writeOf(stored({ spec: { ...spec, ...newFields } }), (object) =>
      Object.assign(object.metadata, { finalizers: ['a/b'] }),
    );
    review.request.kind.version = 'v0';
    for (const object of [review.request.oldObject, review.request.object]) {
      Object.assign(object, { apiVersion: 'example.com/v0', spec, metadata: { ...object.metadata, ...metadata } });
    }
    return review;
  }
  const judge = under({ v0: struct(fields), v1: struct({ ...fields, retry: {} }) });

  test('erases it', () => expect(judge(oldWrite({ retry: 3 }))).toEqual(['spec-clobber warning unserved spec.retry']));

  test('erases nothing where it is unused, carried in an annotation, or may be renamed', () => {
    expect(judge(oldWrite({}))).toEqual([]);
    expect(judge(oldWrite({ retry: 3 }, { annotations: { 'example.com/conversion-data': '{}' } }))).toEqual([]);
    expect(
      under({ v0: struct({ ...fields, tries: {} }), v1: struct({ ...fields, retry: {} }) })(oldWrite({ retry: 3 })),
    ).toEqual([]);
  });
});

test('replicas that /scale set are lost when they return to 1 in a replace, and not when they are set', () => {
  const scaled = edited(stored({ spec: { ...spec, replicas: 2 } }), sets({ replicas: 6 }), { manager: 'scaler' });
  scaled.metadata.managedFields.find(({ manager }) => manager === 'scaler').subresource = 'scale';
  expect(verdictOf(writeOf(scaled, sets({ replicas: 1 }), { manager: 'helm' }))).toEqual([
    'spec-clobber warning defaulted spec.replicas',
  ]);
  expect(verdictOf(writeOf(scaled, sets({ replicas: 3 }), { manager: 'helm' }))).toEqual([]);
  expect(verdictOf(writeOf(scaled, sets({ replicas: 1 })))).toEqual(['spec-clobber info defaulted spec.replicas']);
});

test("a program may not overwrite another's protected value unremarked, where its owner and a person may", () => {
  const repoints = (options?) => verdictOf(becomes({}, { zone: 'b' }, options), 'protect: [{ paths: [spec.zone] }]');
  expect(repoints()).toEqual(['spec-clobber warning repointed spec.zone']);
  expect([repoints(owner), repoints({ manager: 'kubectl-edit' })]).toEqual([[], []]);
});

test("a guest's apply that drops all it had and claims something else was meant as a patch", () => {
  const tool = { manager: 'tool', operation: 'Apply', named: true };
  const applies = (fields) => (manifest) => Object.assign(manifest, { spec: fields });
  const before = edited(stored({ spec }), applies({ limit: 5, request: 1 }), tool);
  expect(verdictOf(writeOf(before, applies({ restarted: 'now' }), tool))).toEqual([
    'spec-clobber warning own spec.limit spec.request',
  ]);
  expect(verdictOf(writeOf(before, applies({ request: 1, restarted: 'now' }), tool))).toEqual([]);
});
