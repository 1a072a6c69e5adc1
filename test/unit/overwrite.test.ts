import { describe, expect, test } from 'vitest';
import { patched, replica, summary, withObject } from '../support/engine.js';
import { edited, stored, WRITER, writeOf } from '../support/objects.js';

const before = stored({
  metadata: { labels: { team: 'a' } },
  spec: { size: 1, zone: 'a', hosts: ['x'], parts: [{ name: 'web', image: 'web:1' }] },
  status: { phase: 'Old' },
});
const setting = (fields, options?) => writeOf(before, ({ spec }) => Object.assign(spec, fields), options);
const verdictOf = (review, policy?) => summary(replica(policy)(review));

test("a change of another's value is info, keeps the old value, and tells the writer nothing", () => {
  const { findings, warnings, denial } = replica('mode: enforce')(setting({ size: 2 }));
  expect(findings).toMatchObject([
    {
      rule: 'overwrite',
      severity: 'info',
      paths: ['spec.size'],
      owners: ['creator'],
      message: `${WRITER} overwrites spec.size (set by creator).`,
      restore: [{ path: '/spec/size', value: 1 }],
      replacedBy: { 'spec.size': 2 },
    },
  ]);
  expect([warnings, denial]).toEqual([[], undefined]);
});

test.each([
  [
    'a rollout by the owner changes its image',
    setting({ parts: [{ name: 'web', image: 'web:2' }] }, { manager: 'creator' }),
  ],
  ['a field is added', setting({ tier: 'gold' })],
  ['a list with no keys grows', setting({ hosts: ['x', 'y'] })],
  ['a label changes', writeOf(before, ({ metadata }) => Object.assign(metadata.labels, { team: 'b' }))],
  [
    'status changes',
    writeOf(before, ({ status }) => Object.assign(status, { phase: 'New' }), { subresource: 'status' }),
  ],
  ['an autoscaler uses /scale', setting({ size: 2 }, { subresource: 'scale' })],
])('there is none where %s', (_story, review) => {
  expect(verdictOf(review)).toEqual([]);
});

test('a writer that repeats overwrites only once, since the value is then its own', () => {
  const after = edited(before, ({ spec }) => Object.assign(spec, { size: 2 }));
  expect(verdictOf(writeOf(after, ({ spec }) => Object.assign(spec, { size: 3 }), { second: 2 }))).toEqual([]);
});

describe('protect', () => {
  const protecting = (against, mode = 'enforce') => `{ mode: ${mode}, protect: [{ paths: [spec.size]${against} }] }`;

  test('against removal alone blocks no overwrite', () => {
    expect(replica(protecting(''))(setting({ size: 2 })).denial).toBeUndefined();
  });

  test('against overwrite denies each try, and says how to go on', () => {
    const judge = replica(protecting(', against: [overwrite]'));
    for (const second of [0, 1, 600])
      expect(judge(setting({ size: 2 }), 'validate', second).denial).toMatch(
        /overwrites spec.size .* list the paths in the annotation patchguard.io\/allow-removal/,
      );
  });

  test('lets through the owner, a declared write, and other paths', () => {
    const judge = replica(protecting(', against: [overwrite]'));
    const declared = writeOf(before, (object) => {
      object.spec.size = 2;
      object.metadata.annotations = { 'patchguard.io/allow-removal': 'spec.size' };
    });
    for (const review of [setting({ size: 2 }, { manager: 'creator' }), declared, setting({ zone: 'b' })])
      expect(judge(review).denial).toBeUndefined();
  });

  test('repairs the value and its owner, so that a repeat gets the same repair', () => {
    const judge = replica(protecting(', against: [overwrite]', 'repair'));
    const review = setting({ size: 2, tier: 'gold' });
    const repaired = patched(review, judge(review, 'mutate').patch);
    expect(repaired.spec).toEqual({ ...before.spec, tier: 'gold' });
    expect(judge(withObject(review, repaired)).findings).toEqual([]);
    const repeat = writeOf(repaired, ({ spec }) => Object.assign(spec, { size: 2 }), { second: 9 });
    expect(patched(repeat, judge(repeat, 'mutate', 9).patch).spec).toEqual(repaired.spec);
  });
});
