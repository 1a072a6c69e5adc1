import { describe, expect, test } from 'vitest';
import { engine } from '../support/engine.js';
import { edited, reviewOf, stored, WRITER, withVersion, writeOf } from '../support/objects.js';

const copy = stored({ spec: { size: 1 } });
const addZone = ({ spec }) => Object.assign(spec, { zone: 'b' });
const current = (manager, metadata?) => {
  const object = withVersion(edited(copy, addZone, { manager, second: 5 }), 12);
  return { ...object, metadata: { ...object.metadata, ...metadata } };
};
const stale = (manager = 'placer', options = {}) => reviewOf(current(manager, options.metadata), copy, options);

describe('stale-write', () => {
  test('says what differs, who set it and when, and is no loss', () => {
    expect(engine('mode: enforce')(stale('placer', { fieldManager: 'mine' }), 'mutate')).toMatchObject({
      denial: undefined,
      warnings: [],
      findings: [
        {
          rule: 'stale-write',
          message:
            `${WRITER} writes from a copy at resourceVersion 10, but 12 is stored, so it gets a 409. Most likely another writer ` +
            "got in between: placer. It differs in spec.zone (set by placer, whose last write was at 2026-01-01T10:00:05Z), the writer's own changes included.",
        },
      ],
    });
  });

  const reasonAfter = (earlier, review) => {
    const guard = engine();
    if (earlier) guard(writeOf(copy, addZone, earlier));
    return guard(review, 'mutate').findings[0].reason;
  };

  test.each([
    ['its own manager wrote last', undefined, stale('mine', { fieldManager: 'mine' }), 'own-cache'],
    ['nothing names the writer', undefined, stale(), 'unknown'],
    [
      'the last manager has a name that many share',
      undefined,
      stale('manager', { fieldManager: 'manager' }),
      'unknown',
    ],
    ['its user was seen to write under that name', { manager: 'manager' }, stale('manager'), 'own-cache'],
    [
      'another user was seen to write under that name',
      { manager: 'manager', user: 'other' },
      stale('manager'),
      'other-writer',
    ],
    ['its own write was seen, and another was stored', { manager: 'mine' }, stale('placer'), 'other-writer'],
  ])('where %s', (_name, earlier, review, reason) => expect(reasonAfter(earlier, review)).toBe(reason));

  test('names a copy that is sent again and again, with an id of its own, and not the loops of one binary', () => {
    const sends = (managers) => {
      const guard = engine();
      return managers.map((fieldManager) => guard(stale('placer', { fieldManager }), 'mutate').findings[0]);
    };
    const [first, , third] = sends(['mine', 'mine', 'mine']);
    expect([third.reason, third.id === first.id]).toEqual(['same-copy', false]);
    expect(sends(['one', 'two', 'three']).map(({ reason }) => reason)).not.toContain('same-copy');
  });

  test('compares versions as numbers', () => {
    const rules = (from, to) =>
      engine()(reviewOf(withVersion(copy, from), withVersion(copy, to)), 'mutate').findings.length;
    expect([
      rules(100, 99),
      rules(99, 100),
      rules('9007199254740993', '9007199254740992'),
      rules(5, 0),
      rules(5, ''),
    ]).toEqual([1, 0, 1, 0, 0]);
  });
});

describe('conflict-burst', () => {
  function bursts(seconds, reviewAt = () => stale(), policy = '') {
    const guard = engine(policy);
    return seconds
      .flatMap((second, turn) => guard(reviewAt(turn), 'mutate', second).findings)
      .filter(({ rule }) => rule === 'conflict-burst');
  }
  const every = (step, length, from = 0) => Array.from({ length }, (_, turn) => from + turn * step);

  test('is one finding a burst, however long it lasts', () => {
    expect(bursts([...every(1, 100), ...every(1, 5, 200)]).map(({ message }) => message)).toEqual(
      Array(2).fill(
        `${WRITER} has had 5 conflicts on this object in 4 s so far, writing the main resource. It sends the same stale copy again and again. Other writers: placer and creator.`,
      ),
    );
  });

  test('counts a kind as well as an object', () => {
    expect(bursts(every(0.25, 90), (turn) => stale('placer', { metadata: { uid: `uid-${turn}` } }))).toMatchObject([
      { reason: 'one-kind', count: 80 },
    ]);
  });

  test('takes four times as many conflicts from a writer that reads again before each try', () => {
    const fresh = (turn) => reviewOf(withVersion(current('placer'), 20 + turn), withVersion(copy, 19 + turn));
    expect(bursts(every(1, 19), fresh)).toEqual([]);
    expect(bursts(every(1, 20), fresh)).toMatchObject([{ count: 20 }]);
  });

  test('names the writers in managedFields on a replica that saw none of them, even under a shared name', () => {
    const [{ owners }] = bursts(every(1, 5), () => stale('manager', { fieldManager: 'manager' }));
    expect(owners).toEqual(['manager', 'creator']);
  });

  test('is not a slow trickle, several users or dry runs', () => {
    expect(bursts(every(10, 30))).toEqual([]);
    expect(bursts(every(1, 8), (turn) => stale('placer', { user: `user-${turn % 2}` }))).toEqual([]);
    expect(bursts(every(1, 30), () => stale('placer', { dryRun: true }))).toEqual([]);
  });

  test('takes its threshold and window from the policy', () => {
    expect(
      bursts(every(40, 3), undefined, 'thresholds: { conflict-burst: { perObject: 3, seconds: 100 } }'),
    ).toMatchObject([{ count: 3, seconds: 80 }]);
  });
});
