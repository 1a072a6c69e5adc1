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

  test('repairs all that a denial would have kept, and stores nothing on the next pass', () => {
    const review = engine(policyIn('repair'));
    const first = losingBoth();
    const verdict = review(first, 'mutate');
    const repaired = patched(first, verdict.patch);
    expect(repaired.spec).toEqual({ ...before.spec, size: 2 });
    expect(outcomes(verdict)).toEqual(['protected repaired true', 'collateral repaired false']);
    expect(outcomes(review(withObject(first, repaired)))).toEqual([]);
    const second = losingBoth(withVersion(repaired, 11));
    expect(patched(second, review(second, 'mutate').patch)).toEqual(withVersion(repaired, 11));
  });

  test('leaves out of a repair what is allowed', () => {
    const policy = policyIn('repair').replace('protect:', 'allow: [{ paths: [spec.network] }], protect:');
    const { spec } = patched(losingBoth(), engine(policy)(losingBoth(), 'mutate').patch);
    expect([spec.source, spec.network]).toEqual([{ url: 'u' }, undefined]);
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

  test.each([
    ['a pattern of 40,000 characters', { protect: [{ paths: [`spec.${'a*'.repeat(20_000)}`] }] }, 'limit of 4096'],
    ['a selector with no value', { allow: [{ users: null, paths: ['spec'] }] }, 'allow[0].users: has no value'],
    ["an override's selector with no value", { overrides: [{ namespaces: null, mode: 'dry-run' }] }, 'has no value'],
    ['an expiry with no value', { expires: null }, 'expires: has no value'],
  ])('one with %s is broken, also where kubectl apply has dropped the key', (_name, spec, problem) => {
    const pruned = JSON.parse(JSON.stringify(spec, (_key, value) => value ?? undefined));
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec }) };
    expect(decision('a', spec).problem).toContain(problem);
    expect(readDecision({ metadata: { name: 'a', annotations }, spec: pruned }).problem).toContain(problem);
  });

  test('an empty section is no mistake, and the longest pattern still blocks', () => {
    expect(decision('a', { allow: null, protect: [{ paths: ['spec.source'] }] }).problem).toBeUndefined();
    const paths = [`spec.${'*e'.repeat(2000)}`, 'spec.n*t*k'];
    const names = [...Array.from({ length: 5000 }, (_, at) => `name-${at}-*`), 'lab'];
    expect(verdictOf(clobber(), JSON.stringify({ protect: [{ names, paths }] }))).toEqual([
      'spec-clobber error protected spec.network',
    ]);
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
