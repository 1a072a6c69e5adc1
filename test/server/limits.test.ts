import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import { text } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { beforeAll, expect, test } from 'vitest';
import { isOverdue } from '../../src/webhook/server/limits.js';
import { startGuard } from '../support/guard-process.js';
import { largestReviews } from '../support/largest-reviews.js';
import { clobber, stored, writeOf } from '../support/objects.js';

const MIB = 2 ** 20;
let guard;
beforeAll(async () => {
  guard = await startGuard({ mode: 'enforce' });
});

const refused = (reason) => guard.metric('patchguard_refused_requests_total', reason);

/** Sends a request's head, and of its body only `start`. */
async function begin(length, start = '', path = '/validate') {
  const socket = connectTls({ host: '127.0.0.1', port: guard.port, ca: guard.ca });
  await once(socket, 'secureConnect');
  socket.write(
    `POST ${path} HTTP/1.1\r\nHost: guard\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n${start}`,
  );
  return socket;
}

test('a body over 8 MiB gets a 413 before it is sent, and one of exactly 8 MiB is judged', async () => {
  expect(await text(await begin(8 * MIB + 1))).toMatch(/^HTTP\/1.1 413.*over the limit of 8 MiB/s);
  expect(await refused('too_large')).toBe(1);
  expect((await guard.review('validate', JSON.stringify(clobber()).padEnd(8 * MIB))).allowed).toBe(false);
});

test.each([0, MIB])(
  'nesting past 256 gets a 400, and nesting of 256 a verdict, with %i bytes of padding',
  async (padding) => {
    const nested = (depth) => {
      const review = clobber({}, { user: `"${'['.repeat(300)}\\` }); // brackets in strings do not count
      review.request.oldObject.spec.network = JSON.parse(`${'['.repeat(depth - 4)}1${']'.repeat(depth - 4)}`);
      return JSON.stringify(review).padEnd(padding);
    };
    const before = await refused('too_deep');
    expect((await guard.review('validate', nested(256))).allowed).toBe(false);
    expect(await guard.call('POST', '/validate', nested(257))).toMatchObject({
      code: 400,
      body: { message: expect.stringContaining('limit of 256') },
    });
    expect(await refused('too_deep')).toBe(before + 1);
  },
);

test.each(Object.entries(largestReviews()))('the largest legal review is judged: %s', async (_content, review) => {
  expect((await guard.review('validate', review)).status.message).toContain('removes spec.network');
});

test('a seventeenth large body gets a 503, while small ones are still judged', async () => {
  const held = await Promise.all(Array.from({ length: 16 }, () => begin(8 * MIB, '{')));
  const large = JSON.stringify(clobber()).padEnd(100_000);
  await expect.poll(async () => (await guard.call('POST', '/validate', large)).code).toBe(503);
  expect([await refused('overloaded'), (await guard.call('POST', '/validate', clobber())).code]).toEqual([1, 200]);
  for (const socket of held) socket.destroy();
  await expect.poll(async () => (await guard.call('POST', '/validate', large)).code).toBe(200);
});

test("a request that has waited a third of the API server's timeout gets a 503", async () => {
  expect([600, 700].map((waited) => isOverdue(waited, '/validate?timeout=2s'))).toEqual([false, true]);
  const body = JSON.stringify(clobber());
  const socket = await begin(body.length, '', '/validate?timeout=1s');
  setTimeout(() => socket.write(body), 1500);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 503/);
});

test('a silent connection, a silent TLS session and a stalled body are all closed', async () => {
  const sockets = [
    connectTcp(guard.port, '127.0.0.1'),
    connectTls({ host: '127.0.0.1', port: guard.port, ca: guard.ca }),
    await begin(100, '{'),
  ];
  const before = await refused('timed_out');
  const answers = await Promise.all(sockets.map((socket) => text(socket)));
  await expect.poll(() => refused('timed_out')).toBe(before + 1);
  expect(answers.map((answer) => answer.slice(0, 12))).toEqual(['', 'HTTP/1.1 408', 'HTTP/1.1 408']);
});

test('a finding with thousands of paths fits a warning and a log line, and says how many it left out', async () => {
  const audit = await startGuard({ policy: 'unmask: [{ paths: ["**"] }]' });
  const many = (value) =>
    Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`ключ-${'k'.repeat(60)}-${index}`, value]));
  const before = stored({ metadata: { labels: many('v') }, spec: many('é'.repeat(150)), status: many('v') });
  const wipe = (object) =>
    Object.assign(object, { spec: { size: 1 }, status: {}, metadata: { ...object.metadata, labels: { a: '1' } } });
  const { warnings, auditAnnotations } = await audit.review(
    'validate',
    writeOf(before, wipe, { user: 'ü'.repeat(5000), subresource: 'status' }),
  );
  expect(warnings).toEqual(Array(3).fill(expect.stringMatching(/and 499\d more/)));
  expect(Buffer.byteLength(warnings.join(''))).toBeLessThanOrEqual(4096 / 2);
  expect(auditAnnotations['spec-clobber']).toMatch(/^.{1,600} and 499\d more$/);
  await expect
    .poll(() => audit.findings().map(({ paths, omittedPaths }) => paths.length + omittedPaths))
    .toEqual([5000, 5000, 5000]);
  for (const line of audit.stdout.split('\n')) expect(Buffer.byteLength(line)).toBeLessThan(256 * 1024);
});
