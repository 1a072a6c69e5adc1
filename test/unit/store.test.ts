import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringifyExact } from '../../src/engine/fields/json-text.js';
import { ApiError } from '../../src/io/kube/api-error.js';
import { mergeRecords, recordName, recordOf, toStoredFinding } from '../../src/io/store/store-record.js';
import { fromResource, toResource } from '../../src/io/store/store-resource.js';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { StoreBacklog } from '../../src/webhook/store/store-backlog.js';
import { StoreQueue } from '../../src/webhook/store/store-queue.js';
import { engine, START } from '../support/engine.js';
import { clobber } from '../support/objects.js';
import { ROOT } from '../support/processes.js';

const [base] = engine()(clobber()).findings;
const valued = (value) => [{ op: 'add', path: '/spec/network', value }];
const seen = (id, second, action = 'logged', stage = 'validate') =>
  recordOf({ ...base, id, action, stage, time: new Date(START + second * 1000).toISOString(), restore: valued(id) });
const merged = (...records) => toStoredFinding(records.reduce(mergeRecords));

describe('a record', () => {
  test('is named after the user, rule, object and set of paths', () => {
    const name = recordName({ ...base, paths: ['a', 'b'] });
    const same = { ...base, paths: ['b', 'a'], id: 'x', severity: 'info', action: 'denied' };
    expect(recordName(same)).toBe(name);
    const others = [{ user: 'x' }, { rule: 'status-drop' }, { paths: ['a'] }, { object: { ...base.object, uid: 'x' } }];
    for (const other of others) expect(recordName({ ...same, ...other })).not.toBe(name);
  });

  test.each([
    ['both hooks of one write', [seen('a', 0, 'logged', 'mutate'), seen('a', 1)], 1, 1],
    ['a repair that is then denied', [seen('a', 0, 'repaired', 'mutate'), seen('a', 1, 'denied')], 1, 0],
    ['a denied retry', [seen('a', 0, 'denied'), seen('a', 1, 'denied'), seen('a', 2, 'denied', 'mutate')], 3, 0],
    ['a repeated repair', [seen('a', 0, 'repaired', 'mutate'), seen('a', 1, 'repaired', 'mutate')], 2, 0],
    ['more ids than it keeps', Array.from({ length: 100 }, (_, at) => seen(`id-${at}`, at)), 100, 100],
  ])('counts %s, in either order', (_name, records, writes, landed) => {
    expect([merged(...records), merged(...records.toReversed())]).toMatchObject([
      { writes, landed },
      { writes, landed },
    ]);
  });

  test('keeps the values of the latest write that landed, and shows the latest action', () => {
    const exact = { paths: base.paths, restore: valued('exact') };
    const records = [seen('a', 0), seen('b', 1), { ...seen('c', 2, 'repaired'), exact }, seen('d', 3, 'denied')];
    for (const order of [records, records.toReversed()]) {
      expect(merged(...order)).toMatchObject({
        id: 'b',
        otherIds: ['a', 'c', 'd'],
        restore: valued('b'),
        exact: undefined,
        action: 'denied',
        firstTime: records[0].finding.time,
        time: records[3].finding.time,
      });
    }
  });

  test('keeps the largest other value that landed before, in any order and through the API server', () => {
    const real = {
      ...seen('the real value', 1),
      exact: { paths: base.paths, restore: valued('the real, exact value') },
    };
    const records = [
      seen('a', 0),
      real,
      seen('stub', 2),
      seen('stub', 3),
      seen('a value that was never lost', 4, 'denied'),
    ];
    for (const order of [records, records.toReversed()]) {
      const stored = order.reduce((known, added) => fromResource(toResource(mergeRecords(known, added))));
      expect(toStoredFinding(stored)).toMatchObject({
        id: 'stub',
        earlier: { id: 'the real value', exact: real.exact },
      });
    }
    expect(merged(seen('same', 0), seen('same', 1)).earlier).toBeUndefined();
  });

  test('of patchguard.io/v1 stays readable, and keeps its name', () => {
    const resource = JSON.parse(readFileSync(join(ROOT, 'test/fixtures/store-v1/record.json'), 'utf8'));
    const finding = toStoredFinding(fromResource(resource));
    expect(finding).toMatchObject({
      rule: 'spec-clobber',
      action: 'denied',
      writes: 3,
      landed: 1,
      paths: ['spec.network'],
      masked: [{ path: 'spec.network', value: { sshKey: '(masked)', zone: null } }],
    });
    expect(stringifyExact(finding.exact.restore[0].value)).toBe(
      '{"id":9007199254740993,"sshKey":"example","zone":null}',
    );
    const { name, labels } = resource.metadata;
    expect(toResource(fromResource(resource)).metadata).toMatchObject({ name, labels });
  });
});

test('a full backlog gives up warnings for errors, and hands out errors first', () => {
  const backlog = new StoreBacklog();
  const add = (name, severity) => backlog.add({ name, record: recordOf({ ...base, severity }), findings: 1 });
  let dropped = add('first', 'error');
  for (let at = 0; at < 5100; at++) dropped += add(`warning-${at}`, 'warning');
  dropped += add('last', 'error');
  expect([dropped, backlog.size]).toEqual([102, 5000]);
  expect([backlog.take(START, false).name, backlog.take(START, false).name]).toEqual(['first', 'last']);
});

describe('the queue', () => {
  function queueWith(write) {
    const api = {
      async *list() {},
      async *watch() {
        yield await new Promise(() => {});
      },
      read: async () => undefined,
      write,
    };
    const [metrics, complaints] = [new Metrics(), []];
    const bounds = { records: 10, bytes: 2 ** 20, ageSeconds: 1e9, writesPerSecond: 1 };
    const queue = new StoreQueue(api, bounds, metrics, (...complaint) => complaints.push(complaint));
    const drops = async () => (await metrics.storeDrops.get()).values.filter(({ value }) => value > 0);
    return { queue, complaints, drops };
  }

  test('folds repeats into one write, leaves conflicts out, and is flushed', async () => {
    const written = [];
    const { queue } = queueWith(async (resource) => written.push(resource) && resource);
    for (let turn = 0; turn < 300; turn++) queue.add({ ...base, action: 'denied' }, {});
    queue.add({ ...base, rule: 'stale-write' }, {});
    await queue.flush();
    expect(written.map(({ spec }) => [spec.rule, spec.count])).toEqual([['spec-clobber', 300]]);
  });

  /** Each write gets the next of `answers`, so many seconds after the one before. Then writes succeed. */
  async function afterAnswers(answers) {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { queue, complaints, drops } = queueWith(async (resource) => {
      const [seconds, code, message] = answers.shift() ?? [];
      if (!code) return resource;
      vi.setSystemTime(Date.now() + seconds * 1000);
      throw new ApiError(code, JSON.stringify({ message: `${message} hidden` }));
    });
    queue.add(base, {});
    await queue.flush();
    expect([answers, JSON.stringify(complaints)]).toEqual([[], expect.not.stringContaining('hidden')]);
    return [queue.giveUp(), (await drops()).map(({ labels }) => labels.reason)];
  }

  test('waits out an outage of an hour, and the refusals of an API server that has just come back', async () => {
    const answers = [
      [0, 403, 'forbidden'],
      [3600, 503, 'unavailable'],
      [0, 403, 'forbidden'],
      [20, 403, 'exceeded quota: patchguard'],
    ];
    expect(await afterAnswers(answers)).toEqual([0, []]);
  });

  test.each([
    ['full', 403, 'exceeded quota: patchguard', [0, 30]],
    ['refused', 403, 'forbidden', [0, 30]],
    ['missing', 404, 'not found', [0, 0, 30, 0]],
    ['invalid', 422, 'Invalid value', [0]],
    ['invalid', 500, 'etcdserver: request is too large', [0]],
  ])('counts a finding as %s after a lasting %i, and quotes nothing', async (reason, code, message, seconds) => {
    expect(await afterAnswers(seconds.map((each) => [each, code, message]))).toEqual([1, [reason]]);
  });
});

test('a record that keeps failing waits ever longer, and lets lower ranks through', () => {
  const backlog = new StoreBacklog();
  backlog.add({ name: 'failing', record: seen('a', 0), findings: 1 });
  for (const second of [0, 1]) backlog.add({ ...backlog.take(START + second * 1000, false), hasFailed: true });
  backlog.add({ name: 'warning', record: recordOf({ ...base, severity: 'warning' }), findings: 1 });
  expect([2, 3].map((second) => backlog.take(START + second * 1000, false).name)).toEqual(['warning', 'failing']);
});

test('two lost items whose keys the log hides get a record each', () => {
  const cut = { ...base, paths: ['spec.keys'] };
  const nameFor = (key) => recordName(cut, { paths: [`spec.keys[token=${key}]`] });
  expect(nameFor('one')).not.toBe(nameFor('other'));
  expect(recordName(cut, { paths: cut.paths })).toBe(recordName(cut));
});
