import { describe, expect, test } from 'vitest';
import { engine, patched, summary, verdictOf } from '../support/engine.js';
import { stored, writeOf } from '../support/objects.js';

const spec = { size: 1, zone: 'a', tier: 'b', image: 'c', keepDays: 90, backup: { every: 'day' } };
const markOf = ({ metadata }) => metadata.managedFields.find(({ manager }) => manager === 'patchguard-mark');
const markedPaths = (object) =>
  Object.values(markOf(object)?.fieldsV1['f:patchguard.io/kept'] ?? {}).flatMap(Object.keys);
const noted = (path) => [`spec-clobber info bare-removal ${path}`];
const oldTypes = ({ spec }) => Object.assign(spec, { port: 443, keepDays: undefined, backup: undefined });

/** The API server carries the mark through each write, which the made-up managedFields know nothing of. */
function write(before, change, options?) {
  const mark = markOf(before);
  const managedFields = before.metadata.managedFields.filter((entry) => entry !== mark);
  const review = writeOf({ ...before, metadata: { ...before.metadata, managedFields } }, change, options);
  review.request.oldObject = before;
  if (mark) review.request.object.metadata.managedFields.unshift(mark);
  return review;
}

/** The object as it is stored after a write that a new replica sees. */
function after(review, policy = 'mode: repair', replica = engine(policy)) {
  const { patch = [], denial } = replica(review, 'mutate');
  expect(denial).toBeUndefined();
  return patched(review, patch);
}
const repaired = () => after(write(stored({ spec }), oldTypes));

describe('after a repair', () => {
  test('the repeat is an error, and its repair is the stored object exactly', () => {
    const object = repaired();
    expect(verdictOf(write(object, oldTypes))).toEqual(['spec-clobber error repeated spec.keepDays spec.backup']);
    expect(after(write(object, oldTypes, { second: 9 }))).toEqual(object);
  });

  test('a part of a marked subtree may not go either', () => {
    expect(verdictOf(write(repaired(), ({ spec }) => delete spec.backup.every))).toEqual([
      'spec-clobber error repeated spec.backup.every',
    ]);
  });

  test('other users, other paths and a declared removal are free', () => {
    const dropScalar = ({ spec }) => delete spec.keepDays;
    expect(verdictOf(write(repaired(), dropScalar, { user: 'system:serviceaccount:other:other' }))).toEqual(
      noted('spec.keepDays'),
    );
    expect(verdictOf(write(repaired(), ({ spec }) => delete spec.zone))).toEqual(noted('spec.zone'));
    expect(verdictOf(write(repaired(), dropScalar), 'allow: [{ paths: [spec.keepDays] }]')).toEqual([]);
  });

  test('a user who has since set the value may remove it', () => {
    const takenOver = after(write(repaired(), ({ spec }) => Object.assign(spec, { keepDays: 7 })));
    expect(verdictOf(write(takenOver, ({ spec }) => delete spec.keepDays))).toEqual(noted('spec.keepDays'));
  });

  test('the mark goes with its paths, except in dry-run mode', () => {
    const ownerDrops = (object, name, policy?) =>
      after(
        write(object, ({ spec }) => delete spec[name], { manager: 'creator', named: true, user: 'system:creator' }),
        policy,
      );
    const halfway = ownerDrops(repaired(), 'backup', 'mode: enforce');
    expect(markedPaths(halfway)).toEqual(['f:spec.keepDays']);
    expect(markOf(ownerDrops(halfway, 'keepDays'))).toBeUndefined();
    expect(markOf(ownerDrops(halfway, 'keepDays', 'mode: dry-run'))).toEqual(markOf(halfway));
  });
});

test('an owner may not repeat its collapse, and may remove one of the fields', () => {
  const owner = { manager: 'provider', subresource: 'status' };
  const fresh = { a: 'x', b: 'x', c: 'x', d: 'x' };
  const reset = (object) => Object.assign(object, { status: fresh });
  const object = after(write(stored({ spec, status: { address: 'a', host: 'h', image: 'i' } }), reset, owner));
  expect(verdictOf(write(object, reset, owner))).toEqual([
    'status-drop error repeated status.address status.host status.image',
  ]);
  expect(verdictOf(write(object, ({ status }) => delete status.address, owner))).toEqual([
    'status-drop info bare-removal status.address',
  ]);
});

test('a protected path gets no mark, so it is free once the policy lets go of it', () => {
  const review = write(stored({ spec }), ({ spec }) => delete spec.zone);
  expect(after(review, '{ mode: repair, protect: [{ paths: [spec.zone] }] }')).toEqual(review.request.oldObject);
});

test('thousands of lost paths make a small mark that still holds', () => {
  const many = Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`key${at}`, 'x']));
  const wipe = ({ spec }) => Object.assign(spec, { port: 1, settings: { mine: 'x' } });
  const object = after(write(stored({ spec: { ...spec, settings: many } }), wipe));
  expect(markedPaths(object)).toEqual(['f:spec.settings']);
  expect(after(write(object, wipe))).toEqual(object);
  expect(verdictOf(write(object, ({ spec }) => delete spec.settings.mine))).toEqual(noted('spec.settings.mine'));
});

test('an object holds the marks of eight users', () => {
  let object = stored({ spec });
  for (let turn = 0; turn < 12; turn++) {
    object = after(
      write(object, ({ spec }) => Object.assign(spec, { port: turn + 1, keepDays: undefined }), {
        user: `system:user-${turn}`,
      }),
    );
  }
  expect(markedPaths(object)).toHaveLength(8);
});

test('under blockAt: warning, a replica that knows the user agrees with one that does not', () => {
  const owner = { manager: 'creator', user: 'system:serviceaccount:a:other-name' };
  const removal = (options) => writeOf(stored({ spec }), ({ spec }) => delete spec.backup, options);
  const [warm, cold] = [0, 1].map(() => engine('{ mode: enforce, blockAt: warning }'));
  warm(writeOf(stored({ spec }), ({ spec }) => Object.assign(spec, { size: 2 }), owner));
  expect(summary(warm(removal(owner)))).toEqual(summary(cold(removal(owner))));
  expect(cold(removal({ user: 'system:serviceaccount:a:creator' })).denial).toBeUndefined();
});

describe("the mark's API version", () => {
  const serving = (...versions) => ({ of: () => undefined, serving: () => versions });
  const under = (review, mode, ...versions) => after(review, '', engine(`mode: ${mode}`, {}, serving(...versions)));
  const resize = (object) => write(object, ({ spec }) => Object.assign(spec, { port: 80 }), { user: 'system:other' });

  test.each([
    [['v1', 'v2', 'v3alpha1'], 'v2'],
    [['v1beta1', 'v1'], 'v1'],
    [['v1', 'v10', 'v9'], 'v10'],
    [[], 'v1'],
  ])('is the newest of %j in its own group', (served, newest) => {
    const versions = ['other.example/v99', ...served.map((version) => `example.com/${version}`)];
    expect(markOf(under(write(stored({ spec }), oldTypes), 'repair', ...versions)).apiVersion).toBe(
      `example.com/${newest}`,
    );
  });

  test('moves on at any write that may be patched, and the mark still binds', () => {
    const both = ['example.com/v1', 'example.com/v2'];
    for (const review of [resize(repaired()), write(repaired(), oldTypes)]) {
      const moved = under(review, 'repair', ...both);
      expect(markOf(moved)).toEqual({ ...markOf(repaired()), apiVersion: 'example.com/v2' });
      expect(verdictOf(write(moved, oldTypes))).toEqual(['spec-clobber error repeated spec.keepDays spec.backup']);
    }
    expect(markOf(under(resize(repaired()), 'dry-run', ...both))).toEqual(markOf(repaired()));
  });
});

describe('two managers under one service account', () => {
  const user = 'system:serviceaccount:tools:shared';
  const [keeper, installer] = ['keeper', 'installer'].map((manager) => ({ manager, user }));
  const held = (replica, owner = keeper) => {
    const review = write(stored({ spec }), ({ metadata }) => Object.assign(metadata, { finalizers: ['a/b'] }), owner);
    replica?.(review);
    return review.request.object;
  };
  const swap = (object) => write(object, ({ metadata }) => Object.assign(metadata, { finalizers: ['c/d'] }), installer);
  const letGo = (object) => write(object, ({ metadata }) => metadata.finalizers.shift(), keeper);
  const isBound = (object) => engine('mode: enforce')(letGo(object)).denial !== undefined;

  test('get no mark from a replica that has seen both, unlike two users', () => {
    const [one, two] = [engine('mode: repair'), engine('mode: repair')];
    expect(markOf(after(swap(held(one)), '', one))).toBeUndefined();
    expect(isBound(after(swap(held(two, { ...keeper, user: 'system:other' })), '', two))).toBe(true);
  });

  test("lose the mark at the owner's next write", () => {
    const marked = after(swap(held()));
    const labelled = after(write(marked, ({ metadata }) => Object.assign(metadata, { labels: { a: '1' } }), keeper));
    expect([isBound(marked), isBound(labelled)]).toEqual([true, false]);
  });

  test('are not bound where the owner is kin to the account', () => {
    const marked = after(swap(held()));
    marked.metadata.managedFields.find(({ manager }) => manager === 'keeper').manager = 'shared-keeper';
    expect(isBound(marked)).toBe(false);
  });
});
