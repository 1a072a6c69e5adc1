import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringifyExact } from '../../src/engine/fields/json-text.js';
import { ApiError } from '../../src/io/kube/api-error.js';
import {
  fromResource,
  mergeRecords,
  recordName,
  recordOf,
  toResource,
  toStoredFinding,
} from '../../src/io/store/store-record.js';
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
  const add = (name, severity) =>
    backlog.add({ name, record: recordOf({ ...base, severity }), findings: 1, failures: 0 });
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

  test.each([
    ['has not been counted yet', 'status unknown for quota: patchguard', 6],
    ['lags behind an eviction', 'exceeded quota: patchguard', 1],
  ])('waits out a quota that %s', async (_name, message, refusals) => {
    let tries = 0;
    const { queue, drops } = queueWith(async (resource) => {
      if (++tries <= refusals) throw new ApiError(403, JSON.stringify({ message }));
      return resource;
    });
    queue.add(base, {});
    await expect.poll(() => tries).toBe(refusals + 1);
    expect(await drops()).toEqual([]);
  });

  test.each([
    [403, 'status unknown for quota: patchguard', 'refused'],
    [403, 'exceeded quota: patchguard', 'full'],
    [403, 'forbidden', 'refused'],
    [422, 'Invalid value: "hidden"', 'refused'],
    [404, 'not found', 'missing'],
    [503, 'hidden', 'unreachable'],
  ])('at shutdown counts a %i (%s) as %s, and quotes nothing', async (code, message, reason) => {
    const { queue, complaints, drops } = queueWith(() =>
      Promise.reject(new ApiError(code, JSON.stringify({ message }))),
    );
    queue.add(base, {});
    await queue.flush();
    expect(await drops()).toEqual([{ labels: { reason }, value: 1 }]);
    expect(complaints).toEqual([
      [expect.stringContaining('did not reach the store'), { reason, cause: `HTTP ${code}` }],
    ]);
  });
});

test('two lost items whose keys the log hides get a record each', () => {
  const cut = { ...base, paths: ['spec.keys'] };
  const nameFor = (key) => recordName(cut, { paths: [`spec.keys[token=${key}]`] });
  expect(nameFor('one')).not.toBe(nameFor('other'));
  expect(recordName(cut, { paths: cut.paths })).toBe(recordName(cut));
});
