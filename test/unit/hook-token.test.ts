import { describe, expect, test } from 'vitest';
import { NONCE_LENGTH, probeWarning } from '../../src/engine/write/probe.js';
import { ApiError, explainApiError } from '../../src/io/kube/api-error.js';
import { HookTokens } from '../../src/webhook/server/hook-tokens.js';
import { HandOver, TRAILER } from '../../src/webhook/tls/hand-over.js';

const TOKEN = '0123456789abcdef0123456789abcdef';

test('a token lapses a minute after another takes its place, and not while none can be read', () => {
  const tokens = new HookTokens();
  const accepted = () => ['', 'old', 'new'].filter((token) => tokens.accepts(token));
  expect(accepted()).toEqual([]);
  tokens.note(['old'], 0);
  tokens.note(['new'], 60_000);
  expect(accepted()).toEqual(['old', 'new']);
  tokens.note(['new'], 61_000);
  tokens.note([], 3_600_000);
  expect(accepted()).toEqual(['new']);
});

describe('a configuration may bear a token', () => {
  const configuration = (bundle, path, generation = 1) => ({
    metadata: { generation },
    webhooks: [{ clientConfig: { caBundle: btoa(bundle), service: { path } } }],
  });
  const waiting = (generation?) => configuration(`CA${TRAILER}`, '/validate', generation);

  test.each([
    ['that no replica has touched', '', undefined, true],
    ['that bears one', `CA${TRAILER}`, `/validate/${TOKEN}`, true],
    ['whose path a deploy tool took out', `CA${TRAILER}`, undefined, true],
    ['that an older replica keeps', 'CA', '/validate', false],
    ['that an older replica keeps, with no path', 'CA', undefined, false],
    ['that an older replica has come back to', 'CA', `/validate/${TOKEN}`, false],
  ])('one %s', (_name, bundle, path, expected) => {
    expect(new HandOver(5000).mayBearToken(configuration(bundle, path), 0)).toBe(expected);
  });

  test.each([
    ['after three quiet checks', [0, 5, 10, 15], [1, 1, 1, 1], true],
    ['not after quick retries', [0, 1, 2, 3], [1, 1, 1, 1], false],
    ['not straight after an outage', [0, 600], [1, 1], false],
    ['not where other replicas took the trailer out and put it back', [0, 5, 10, 15], [1, 1, 3, 3], false],
  ])('%s', (_name, seconds, generations, expected) => {
    const handOver = new HandOver(5000);
    const answers = seconds.map((second, at) => handOver.mayBearToken(waiting(generations[at]), second * 1000));
    expect(answers).toEqual([...seconds.slice(1).map(() => false), expected]);
  });
});

test("the API server's error loses the token", () => {
  const failure = (token) => `failed to call webhook: Post "https://a.b.svc:443/mutate/${token}?timeout=2s": EOF`;
  const error = new ApiError(500, JSON.stringify({ message: failure(TOKEN) }));
  expect(explainApiError(error)).toBe(`HTTP 500 ${failure('TOKEN')}`);
});

test("the largest answer to doctor's probe fits in a warning", () => {
  const state = {
    mode: 'enforce',
    otherModes: 9999,
    emergencySwitch: false,
    policyValid: false,
    schemaKinds: 999_999,
    schemasMissing: 9999,
    storeDrops: 1e12,
    unread: true,
    unverified: 1e12,
    noToken: true,
  };
  expect(probeWarning('n'.repeat(NONCE_LENGTH), 'validate', state).length).toBeLessThan(256);
});
