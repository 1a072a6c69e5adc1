import { expect, test } from 'vitest';
import { ApiError } from '../../src/io/kube/api-error.js';
import { EventQueue } from '../../src/webhook/sinks/event-queue.js';
import { engine } from '../support/engine.js';
import { clobber } from '../support/objects.js';

const [finding] = engine()(clobber()).findings;

async function sendAll(findings) {
  const [calls, dropped] = [[], {}];
  const call =
    (verb) =>
    async ({ count }) =>
      calls.push(`${verb} ${count}`);
  const observer = {
    sent() {},
    dropped: (reason, count) => Object.assign(dropped, { [reason]: (dropped[reason] ?? 0) + count }),
  };
  const queue = new EventQueue({ create: call('create'), extend: call('extend') }, observer);
  for (const each of findings) queue.add(each);
  const sentAtOnce = calls.length;
  await queue.flush();
  return { calls, dropped, sentAtOnce };
}
const many = (length, vary) => Array.from({ length }, (_, index) => ({ ...finding, ...vary(index) }));

test("repeats share one Event, and none is sent on the caller's turn", async () => {
  expect(await sendAll(many(500, () => ({})))).toEqual({ calls: ['create 500'], dropped: {}, sentAtOnce: 0 });
});

test('one object gets a burst of 25', async () => {
  const { calls, dropped } = await sendAll(many(40, (index) => ({ user: `user-${index}` })));
  expect([calls.length, dropped]).toEqual([25, { rate_limited: 15 }]);
});

test('the queue holds 1,000', async () => {
  const { calls, dropped } = await sendAll(
    many(1010, (index) => ({ object: { ...finding.object, uid: `uid-${index}` } })),
  );
  expect([calls.length, dropped]).toEqual([1000, { queue_full: 10 }]);
});

test.each([
  [403, 'unable to create new content in namespace lab because it is being terminated', []],
  [404, 'namespaces "lab" not found', []],
  [403, 'User "patchguard" cannot create resource "events"', ['refused']],
])('a refusal counts unless the namespace is going: %i %s', async (code, message, expected) => {
  const dropped = [];
  const refuse = () => Promise.reject(new ApiError(code, JSON.stringify({ message })));
  const queue = new EventQueue({ create: refuse, extend: refuse }, { sent() {}, dropped: (why) => dropped.push(why) });
  queue.add(finding);
  await queue.flush();
  expect(dropped).toEqual(expected);
});
