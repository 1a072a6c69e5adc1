import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Recent } from '../../src/engine/history/recent.js';
import { engine } from '../support/engine.js';
import { condition, stored, timeAt, WRITER, withVersion, writeOf } from '../support/objects.js';

/** Successive writes to one object. `step` gives each turn's change and writer. */
function writes(fields, length, step) {
  let object = stored(fields);
  return Array.from({ length }, (_, turn) => {
    const [change, options] = step(turn);
    const review = writeOf(object, change, { second: turn + 1, ...options });
    object = withVersion(review.request.object, 11 + turn);
    return review;
  });
}

/** Each call goes to the replica that `route` picks. */
function findings(reviews, { pause = 0.5, route = () => 0, policy = '' } = {}) {
  const replicas = [engine(policy), engine(policy)];
  return reviews.flatMap((review, turn) =>
    ['mutate', 'validate'].flatMap(
      (stage, hook) => replicas[route(2 * turn + hook)](review, stage, turn * pause).findings,
    ),
  );
}

const sets = (key, value, options) => [({ spec }) => Object.assign(spec, { [key]: value }), options];
const restamps = (length, options?) =>
  writes({ status: { conditions: [condition('Ready')] } }, length, (turn) => [
    ({ status }) => Object.assign(status, { conditions: [condition('Ready', 'True', turn + 1)] }),
    { subresource: 'status', ...options },
  ]);
const fight = (length, options?) =>
  writes({ spec: { size: 2 } }, length, (turn) =>
    sets('size', turn % 2 ? 2 : 5, { user: turn % 2 ? 'gitops' : 'scaler', ...options }),
  );

describe('write-loop', () => {
  test('fires at the 13th idle write, and then once a window', () => {
    expect(findings(restamps(12))).toEqual([]);
    expect(findings(restamps(200)).map(({ message }) => message)).toEqual([
      `${WRITER} rewrote this object 13 times in 6 s, changing only times in status.conditions[type=Ready].lastTransitionTime.`,
      `${WRITER} rewrote this object 120 times in 60 s, changing only times in status.conditions[type=Ready].lastTransitionTime.`,
    ]);
  });

  test.each([
    ['a keyed list', 'parts', [{ name: 'a' }, { name: 'b' }]],
    ['an atomic list', 'items', ['a', 'b']],
  ])('sees %s that only changes order', (_name, key, items) => {
    const reviews = writes({ spec: { [key]: items } }, 30, () => [({ spec }) => spec[key].reverse()]);
    expect(findings(reviews)).toMatchObject([{ rule: 'write-loop', reason: 'reorders', paths: [`spec.${key}`] }]);
  });

  test('is found at a write every 2.25 s, though each of two replicas sees only half of them', () => {
    expect(findings(restamps(30), { pause: 2.25, route: (call) => Math.floor(call / 2) % 2 })).toHaveLength(2);
  });

  describe('where the spec changes', () => {
    const atGeneration = (reviews, generationOf) =>
      reviews.map((review, turn) => {
        const copy = structuredClone(review);
        for (const { metadata } of [copy.request.oldObject, copy.request.object])
          metadata.generation = generationOf(turn);
        return copy;
      });

    test("is not an operator's answers to two upgrades", () => {
      expect(findings(atGeneration(restamps(20), (turn) => (turn < 10 ? 2 : 3)))).toEqual([]);
      expect(findings(atGeneration(restamps(20), () => 2))).toHaveLength(1);
    });

    test('is still a writer that goes on after the last one, and is reported once a window through later ones', () => {
      const reviews = atGeneration(restamps(200), (turn) => (turn < 40 ? Number(turn >= 10) : turn));
      expect(findings(reviews).map(({ count }) => count)).toEqual([13, 120]);
    });

    test('is still a writer that moves the generation itself', () => {
      const reviews = writes({ spec: { syncedAt: timeAt(0) } }, 20, (turn) => sets('syncedAt', timeAt(turn + 1)));
      expect(findings(atGeneration(reviews, (turn) => turn + 1))).toMatchObject([{ reason: 'restamps' }]);
    });
  });

  const reasonsFor = (status) =>
    findings(
      writes({ status: status(0) }, 20, (turn) => [
        (object) => Object.assign(object, { status: status(turn + 1) }),
        { subresource: 'status' },
      ]),
    ).map(({ reason }) => reason);

  test.each([
    ['a Unix time', (turn) => ({ lastSync: 1_700_000_000_000 + turn }), ['restamps']],
    ['a count of bytes as large as one', (turn) => ({ copied: 1_700_000_000 + turn }), []],
    ['a request id in a message', (turn) => ({ message: `denied, request 9f2c41d0-${1000 + turn}` }), ['new-ids']],
    ['progress in a message', (turn) => ({ message: `copied ${turn} of 100` }), []],
    [
      'a short request id',
      (turn) => ({ message: `denied (request ${(0x1166b + turn * 7).toString(16)})` }),
      ['new-ids'],
    ],
    ['a short hash', (turn) => ({ message: `denied at ${10 + turn}af3` }), ['new-ids']],
    ['a size in a message', (turn) => ({ message: `copied ${100 + turn}MiB` }), []],
    ['a duration in a message', (turn) => ({ message: `waited 1m${10 + turn}s` }), []],
    ['a revision', (turn) => ({ revision: `9f2c41d0${1000 + turn}` }), []],
    [
      'a condition that flips',
      (turn) => ({ conditions: [condition('Ready', turn % 2 ? 'True' : 'False', turn)] }),
      ['flips'],
    ],
    [
      'conditions that turn true one by one',
      (turn) => ({
        conditions: Array.from({ length: 20 }, (_, at) => condition(`C${at}`, at < turn ? 'True' : 'False')),
      }),
      [],
    ],
  ])('makes of %s what it should', (_name, status, reasons) => expect(reasonsFor(status)).toEqual(reasons));

  describe('a writer that never comes to rest', () => {
    const unchanged = (length) => writes({ spec: { size: 1 } }, length, () => [() => {}]);
    const renews = (length) =>
      writes({ apiVersion: 'v1', kind: 'Secret', data: { value: btoa('first') } }, length, (turn) => [
        ({ data }) => Object.assign(data, { value: btoa(`certificate ${turn}`) }),
      ]);

    test('is found at twenty unchanged updates a second, and not in a burst that ends', () => {
      expect(findings(unchanged(500), { pause: 0.05 })).toMatchObject([
        { reason: 'unchanged', message: `${WRITER} rewrote this object 400 times in 20 s, changing nothing.` },
      ]);
      expect(findings(unchanged(200), { pause: 0.05 })).toEqual([]);
    });

    test('is found at a new value every second once that lasts, and then once a window', () => {
      expect(findings(renews(150), { pause: 1 })).toEqual([]);
      expect(findings(renews(240), { pause: 1 })).toMatchObject([
        { reason: 'restless', paths: ['data.value'], count: 160 },
        { count: 60, seconds: 60 },
      ]);
    });

    test('is no writer that renews a lock every two seconds, or reports its progress', () => {
      expect(findings(renews(300), { pause: 2 })).toEqual([]);
      const progress = (turn) => [({ status }) => Object.assign(status, { done: turn + 1 }), { subresource: 'status' }];
      expect(findings(writes({ status: { done: 0 } }, 300, progress), { pause: 1 })).toEqual([]);
    });
  });

  test("sees a Secret's JSON change its order, and not its content", () => {
    const rewrites = (hosts) =>
      findings(
        writes({ apiVersion: 'v1', kind: 'Secret', data: { config: btoa('{}') } }, 20, (turn) => [
          ({ data }) => Object.assign(data, { config: btoa(JSON.stringify({ hosts: hosts(turn) })) }),
          { manager: 'creator' },
        ]),
      );
    expect(rewrites((turn) => (turn % 2 ? ['a', 'b'] : ['b', 'a']))).toMatchObject([
      { reason: 'reorders', paths: ['data.config'] },
    ]);
    expect(rewrites((turn) => ['a', `${10 + turn}`])).toEqual([]);
  });

  test('lets busy, slow, dry-run and Lease writers through', () => {
    expect(findings(writes({ spec: { count: 0 } }, 73, (turn) => sets('count', turn + 1)))).toEqual([]);
    expect(findings(restamps(60), { pause: 10 })).toEqual([]);
    expect(findings(restamps(60, { dryRun: true }))).toEqual([]);
    const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', spec: { renewTime: timeAt(0) } };
    expect(findings(writes(lease, 60, (turn) => sets('renewTime', timeAt(turn + 1))))).toEqual([]);
  });

  test("counts the API server's retries of one write once", () => {
    const [{ request, ...review }] = restamps(1);
    const retries = Array.from({ length: 60 }, (_, turn) => ({
      ...review,
      request: {
        ...request,
        oldObject: withVersion(request.oldObject, 20 + turn),
        object: withVersion(request.object, 20 + turn),
      },
    }));
    expect(findings(retries)).toEqual([]);
  });
});

describe('field-fight', () => {
  test('fires at the sixth reversal', () => {
    expect(findings(fight(6))).toEqual([]);
    expect(findings(fight(40)).map(({ message }) => message)).toEqual([
      'scaler and gitops keep undoing each other on spec.size: 6 reversals in 2.5 s.',
    ]);
  });

  test('sees one side that resets what the other keeps varying', () => {
    const reviews = writes({ spec: { size: 2 } }, 12, (turn) =>
      sets('size', turn % 2 ? 2 : 10 + turn, { user: turn % 2 ? 'gitops' : 'scaler' }),
    );
    expect(findings(reviews)).toMatchObject([{ rule: 'field-fight', user: 'gitops', owners: ['scaler'] }]);
  });

  test('lets one user flip its field, three pass a state round, and two count up', () => {
    expect(findings(fight(23, { user: 'alone' }))).toEqual([]);
    expect(
      findings(
        writes({ spec: { state: 0 } }, 30, (turn) => sets('state', (turn % 3) + 1, { user: `step-${turn % 3}` })),
      ),
    ).toEqual([]);
    expect(
      findings(writes({ spec: { count: 0 } }, 30, (turn) => sets('count', turn + 1, { user: `user-${turn % 2}` }))),
    ).toEqual([]);
    expect(findings(fight(30, { dryRun: true }))).toEqual([]);
  });

  test('takes its threshold from the policy', () => {
    expect(findings(fight(3), { policy: 'thresholds: { field-fight: { reversals: 2 } }' })).toMatchObject([
      { count: 2 },
    ]);
  });
});

test.each([
  ['write-loop', restamps(100)],
  ['field-fight', fight(100)],
])('two replicas that each see a random half of the calls still find a %s', (rule, reviews) => {
  const coinTosses = fc.noBias(fc.array(fc.nat(1), { minLength: 200, maxLength: 200 }));
  fc.assert(
    fc.property(coinTosses, (tosses) => {
      expect(new Set(findings(reviews, { route: (call) => tosses[call] }).map((finding) => finding.rule))).toEqual(
        new Set([rule]),
      );
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('history is bounded in entries and in age', () => {
  const recent = new Recent(10);
  for (let key = 0; key < 50; key++) recent.touch(key, 0, 60, () => key);
  expect([recent.size, recent.get(0, 0), recent.get(49, 60_000), recent.get(49, 60_001)]).toEqual([
    10,
    undefined,
    49,
    undefined,
  ]);
  recent.touch(50, 60_001, 60, () => 50);
  expect(recent.size).toBe(1);
});
