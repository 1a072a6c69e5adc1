import { expect, test } from 'vitest';
import { startGuard } from '../support/guard-process.js';
import { clobber } from '../support/objects.js';

// Around the write buffers of Node 20 (16 KiB) and Node 24 (64 KiB), and past what the kernel takes in one write.
const KIB = [13, 20, 60, 200, 900];
const [CONNECTIONS, ROUNDS] = [4, 20];

function losing(kib) {
  const review = clobber();
  review.request.oldObject.spec.network.vpc = 'x'.repeat(kib * 1024);
  return Buffer.from(JSON.stringify(review));
}

test('a large answer leaves its connection open and fit for the next request', async () => {
  const guard = await startGuard({
    mode: 'repair',
    policy: 'protect: [{ paths: [spec.network] }]',
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const reviews = KIB.map(losing);
  const outcomes = new Set();
  const repairInTurn = async () => {
    for (let turn = 0; turn < ROUNDS * KIB.length; turn++) {
      const outcome = await guard.call('POST', '/mutate', reviews[turn % KIB.length]).then(
        ({ headers, body }) => `${body.response.patchType}, ${headers.connection}`,
        (error) => error.code,
      );
      outcomes.add(outcome);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, repairInTurn));
  expect([...outcomes]).toEqual(['JSONPatch, keep-alive']);
});
