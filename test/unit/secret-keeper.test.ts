import { expect, test } from 'vitest';
import { scheduleFor } from '../../src/webhook/tls/rotation.js';
import { SecretKeeper } from '../../src/webhook/tls/secret-keeper.js';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const start = Date.now();

/** In memory, since no test can wait months on a real API server. */
function cluster() {
  const state = { data: {}, version: 0, published: undefined };
  const store = {
    read: async () => ({ data: state.data, version: `${state.version}` }),
    write: async (data, version) =>
      version === `${state.version}` && Boolean(Object.assign(state, { data, version: state.version + 1 })),
    publish: async (published) => Boolean(Object.assign(state, { published })),
  };
  const replica = (host = 'guard.system.svc') => new SecretKeeper(store, [host], scheduleFor(365 * 86_400));
  return { state, replica, trusted: () => state.published.caBundle.match(/BEGIN/g).length };
}

test('a renewal starts at half of the lifetime: trust the new CA, an hour later serve it, an hour later drop the old', async () => {
  const { replica, trusted } = cluster();
  const keeper = replica();
  const first = await keeper.check(start);
  const steps = [];
  for (const at of [180 * DAY, 183 * DAY, 183 * DAY + HOUR / 2, 183 * DAY + HOUR, 183 * DAY + 2 * HOUR]) {
    steps.push(`${(await keeper.check(start + at)).cert === first.cert ? 'old' : 'new'} ${trusted()}`);
  }
  expect(steps).toEqual(['old 1', 'old 2', 'old 2', 'new 2', 'new 1']);
});

test('the token changes with the certificate, and each replica knows the next one beforehand', async () => {
  const { state, replica } = cluster();
  const at = async (later) => (await replica().check(start + later)) && state.published;
  const first = await at(0);
  const renewing = await at(183 * DAY);
  const renewed = await at(183 * DAY + HOUR);
  expect(first.token).toMatch(/^[0-9a-f]{32}$/);
  expect([renewing.token, renewing.nextToken]).toEqual([first.token, renewed.token]);
  expect(renewed.token).not.toBe(first.token);
});

test('an emptied Secret starts a renewal without dropping the CA in use', async () => {
  const { state, replica, trusted } = cluster();
  const keeper = replica();
  const first = await keeper.check(start);
  state.data = {};
  expect([await keeper.check(start + 1000), trusted()]).toEqual([first, 2]);
  expect(Object.keys(state.data)).toEqual(['tls.crt', 'tls.key', 'ca.crt', 'next.crt', 'next.key', 'published-at']);
});

test.each([
  ['has expired', 400 * DAY, undefined, {}],
  ['names another Service', 0, 'other.system.svc', {}],
  ['is damaged', 0, undefined, { 'tls.key': 'damaged' }],
])('a certificate that %s is replaced at once', async (_name, later, host, damage) => {
  const { state, replica, trusted } = cluster();
  const first = await replica().check(start);
  Object.assign(state.data, damage);
  expect((await replica(host).check(start + later)).cert).not.toBe(first.cert);
  expect(trusted()).toBe(1);
});
