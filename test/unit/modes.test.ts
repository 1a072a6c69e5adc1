import { expect, test } from 'vitest';
import { Guard } from '../../src/engine/guard/guard.js';
import { Policy } from '../../src/engine/policy/policy.js';
import { ALL_RULES } from '../../src/engine/rules/all-rules.js';
import { readReview } from '../../src/engine/write/admission-review.js';
import { engine, START, withObject } from '../support/engine.js';
import { clobber, stored, timeAt, withVersion, writeOf } from '../support/objects.js';

function outcome(policy, review, seenAt) {
  const { denial, patch, warnings, findings } = engine(policy)(review, seenAt);
  return [denial && 'deny', patch && 'patch', warnings.length && 'warn', ...findings.map(({ action }) => action)]
    .filter(Boolean)
    .join(' ');
}

const PROTECT = 'protect: [{ paths: [spec.network] }]';
const collapse = writeOf(stored({ spec: { a: 1, b: 2 } }), (object) => Object.assign(object, { spec: {} }));
const bareRemoval = (metadata?) =>
  writeOf(stored({ metadata, spec: { a: 1, b: { c: 2 } } }), ({ spec }) => delete spec.b);

test.each([
  ['mode: dry-run', clobber(), 'warn logged', 'warn logged'],
  ['mode: enforce', clobber(), 'deny denied', 'deny denied'],
  ['mode: enforce', collapse, 'deny denied', 'deny denied'],
  ['mode: repair', clobber(), 'deny denied', 'deny denied'],
  [`{ mode: repair, ${PROTECT} }`, clobber(), 'patch warn repaired', 'deny denied'],
  ['mode: enforce', bareRemoval(), 'logged', 'logged'],
  ['{ mode: enforce, blockAt: warning }', bareRemoval(), 'deny denied', 'deny denied'],
  ['{ mode: repair, blockAt: warning }', bareRemoval(), 'deny denied', 'deny denied'],
  ['{ mode: enforce, blockAt: warning }', bareRemoval({ deletionTimestamp: timeAt(0) }), 'logged', 'logged'],
  ['{ mode: enforce, rules: { spec-clobber: off } }', collapse, '', ''],
  ['{ mode: enforce, rules: { spec-clobber: log } }', collapse, 'logged', 'logged'],
  ['{ mode: enforce, rules: { spec-clobber: warn } }', bareRemoval(), 'warn logged', 'warn logged'],
  [`{ mode: enforce, rules: { spec-clobber: repair }, ${PROTECT} }`, clobber(), 'patch warn repaired', 'deny denied'],
  ['{ mode: dry-run, rules: { spec-clobber: deny } }', collapse, 'warn logged', 'warn logged'],
])('%s, write %#', (policy, review, mutating, validating) => {
  expect([outcome(policy, review, 'mutate'), outcome(policy, review, 'validate')]).toEqual([mutating, validating]);
});

test('both hooks and all replicas give one write one id, whatever its values', () => {
  const id = (review, seenAt?) => engine()(review, seenAt).findings[0].id;
  const otherValues = clobber();
  otherValues.request.oldObject.spec.network.vpc = 'other';
  expect([id(clobber(), 'mutate'), id(otherValues)]).toEqual([id(clobber()), id(clobber())]);
  expect(id(clobber({ resourceVersion: '11' }))).not.toBe(id(clobber()));
});

test("a write that is ahead of the API server's cache gets no word", () => {
  expect(outcome('mode: enforce', withObject(collapse, withVersion(collapse.request.object, 100)), 'mutate')).toBe('');
});

test('a fault in one rule allows the write, and keeps what the others saw', () => {
  const broken = { id: 'status-rollback', timing: 'current', inspect: () => JSON.parse('{') };
  const guard = new Guard(new Policy(undefined, { mode: 'enforce' }), [broken, ...ALL_RULES]);
  expect(guard.review(readReview(collapse).update, 'validate', START)).toMatchObject({
    denial: undefined,
    faults: [{ source: 'status-rollback', error: expect.any(SyntaxError) }],
    findings: [{ rule: 'spec-clobber', action: 'logged' }],
  });
});
