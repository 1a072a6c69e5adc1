import { describe, expect, test } from 'vitest';
import { DECISION_LIMITS, readDecision, statesOf } from '../../src/engine/policy/decisions.js';
import { engine, patched, summary, verdictOf, withObject } from '../support/engine.js';
import { clobber, stored, withVersion, writeOf } from '../support/objects.js';

const policyIn = (mode) => `{ mode: ${mode}, blockAt: protected, protect: [{ paths: [spec.source] }] }`;
const before = stored({
  spec: { size: 1, zone: 'a', tier: 'b', image: 'c', source: { url: 'u' }, network: { vpc: 'main' } },
});
const losingBoth = (from = before) =>
  writeOf(from, ({ spec }) => Object.assign(spec, { size: 2, source: undefined, network: undefined }));
const outcomes = ({ findings }) => findings.map(({ reason, action, wouldDeny }) => `${reason} ${action} ${wouldDeny}`);

describe('blockAt: protected', () => {
  test('records a guess as an error, and lets it through', () => {
    const decision = engine(policyIn('enforce'))(clobber());
    expect([decision.denial, summary(decision), outcomes(decision)]).toEqual([
      undefined,
      verdictOf(clobber()),
      ['collateral logged false'],
    ]);
  });

  test('denies each try at a protected loss for that alone, and records that the guess beside it did not land', () => {
    const review = engine(policyIn('enforce'));
    for (const decision of [review(losingBoth(), 'mutate'), review(losingBoth(), 'mutate')]) {
      expect(outcomes(decision)).toEqual(['protected denied true', 'collateral denied false']);
      expect(decision.denial).toContain(`patchguard allow ${decision.findings[0].id}`);
      expect(decision.denial).not.toContain('spec.network');
    }
  });

  test('repairs the protected value alone, also on the next pass', () => {
    const [review, first] = [engine(policyIn('repair')), losingBoth()];
    const repaired = patched(first, review(first, 'mutate').patch);
    expect([repaired.spec.source, repaired.spec.network]).toEqual([{ url: 'u' }, undefined]);
    expect(outcomes(review(withObject(first, repaired)))).toEqual(['collateral logged false']);
    const second = losingBoth(withVersion(repaired, 11));
    expect(patched(second, review(second, 'mutate').patch).spec).toEqual(repaired.spec);
  });

  test("a dry run's denial names no finding, since none is kept", () => {
    expect(engine('mode: enforce')(clobber({}, { dryRun: true })).denial).toMatch(/allow-removal\.$/);
  });
});

describe('decisions', () => {
  const decision = (name, spec, creationTimestamp = '2026-01-01T00:00:00Z') =>
    readDecision({ metadata: { name, creationTimestamp }, spec });
  const namesOf = (states) => Object.values<{ name }[]>(states).map((list) => list.map(({ name }) => name));

  test('one that is broken, oversized or expired leaves the others in force, in the order of their names', () => {
    const all = [
      decision('b', { expires: '2026-06-01T02:00:01+02:00' }, '2025-01-01T00:00:00Z'),
      decision('a', {}),
      decision('late', { expires: '2026-06-01T02:00:00+02:00' }),
      decision('large', { reason: 'x'.repeat(DECISION_LIMITS.kibEach * 1024) }),
      decision('open', { allow: [{ reason: 'everything' }] }),
      decision('path', { protect: [{ paths: ['spec[0]'] }] }),
    ];
    expect(namesOf(statesOf(all, Date.UTC(2026, 5, 1)))).toEqual([['a', 'b'], ['late'], ['large', 'open', 'path']]);
  });

  test('past the limit it is the newest that is passed over', () => {
    const old = Array.from({ length: DECISION_LIMITS.count }, (_, at) => decision(`old-${at}`, {}));
    const { active, broken } = statesOf([decision('a', {}, '2026-02-01T00:00:00Z'), ...old], 0);
    expect([active.length, broken]).toMatchObject([
      old.length,
      [{ problem: 'a: it is past the limit of 2000 decisions and 4 MiB' }],
    ]);
  });
});
