import { beforeAll, expect, test } from 'vitest';
import { startGuard } from '../support/guard-process.js';
import { clobber } from '../support/objects.js';

let guard;
beforeAll(async () => {
  guard = await startGuard({
    mode: 'enforce',
    policy: 'overrides: [{ namespaces: [lab], mode: dry-run }]',
  });
});

function loss({ dryRun = true, nonce = 'n-1', stored = false } = {}) {
  const review = clobber({}, { dryRun });
  const { object, oldObject } = review.request;
  for (const { metadata } of stored ? [object, oldObject] : [object])
    metadata.annotations = { 'patchguard.io/probe': nonce };
  return review;
}

test.each(['mutate', 'validate'])('%s answers a probe with its name and state, and does not judge it', async (hook) => {
  expect(await guard.review(hook, loss())).toEqual({
    uid: 'request-1',
    allowed: true,
    warnings: [
      `patchguard.io/probe n-1 ${hook} {"mode":"enforce","otherModes":1,"emergencySwitch":false,"policyValid":true,"schemaKinds":0,"schemasMissing":1,"storeDrops":0}`,
    ],
  });
});

test.each([
  ['a real write', { dryRun: false }],
  ['an annotation that the object already has', { stored: true }],
  ['a value that is no nonce', { nonce: 'a\nb' }],
  ['a long value', { nonce: 'a'.repeat(41) }],
])('%s is judged as ever', async (_name, options) => {
  expect((await guard.review('validate', loss(options))).allowed).toBe(false);
});
