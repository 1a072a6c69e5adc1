import { expect, test } from 'vitest';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { Recorder } from '../../src/webhook/sinks/recorder.js';
import { engine, repairing, summary } from '../support/engine.js';
import { clobber, edited, stored, timeAt, WRITER, withVersion, writeOf } from '../support/objects.js';

/** Plays `[mode, review, hook, second]` calls through one replica's recorder. */
async function recorded(calls) {
  const [lines, metrics] = [[], new Metrics()];
  const sink = { add: (finding, { isRepeat }) => isRepeat || lines.push(finding.action) };
  const recorder = new Recorder([sink], metrics, () => {});
  for (const [mode, review, hook, second] of calls)
    recorder.record(engine(mode === 'repair' ? repairing(review) : `mode: ${mode}`)(review, hook, second), false);
  const { values } = await metrics.registry.getSingleMetric('patchguard_findings_total').get();
  return { lines, counts: Object.fromEntries(values.map(({ labels, value }) => [labels.action, value])) };
}
const bothHooks = (mode, review = clobber()) => ['mutate', 'validate'].map((hook) => [mode, review, hook]);

test('the two hooks make one record of a write, and each new try is counted', async () => {
  expect(await recorded([...bothHooks('dry-run'), ...bothHooks('dry-run')])).toEqual({
    lines: ['logged'],
    counts: { logged: 2 },
  });
});

test('a denial after a repair is recorded', async () => {
  expect(await recorded(bothHooks('repair'))).toEqual({
    lines: ['repaired', 'denied'],
    counts: { repaired: 1, denied: 1 },
  });
});

test('after a switch to enforce, each denial is counted and the first is recorded', async () => {
  const calls = [['dry-run', clobber(), 'mutate'], ...Array(2).fill(['enforce', clobber(), 'mutate'])];
  expect(await recorded(calls)).toEqual({ lines: ['logged', 'denied'], counts: { logged: 1, denied: 2 } });
});

test("the API server's retries are one repair, where a later write or a loss of what was put back is another", async () => {
  const at = (version, second = 0) => ['repair', clobber({ resourceVersion: `${version}` }), 'mutate', second];
  expect(await recorded([at(10), at(11), at(12), at(13)])).toEqual({ lines: ['repaired'], counts: { repaired: 1 } });
  expect((await recorded([at(10), at(11, 5)])).lines).toHaveLength(2);
  const healed = at(12);
  healed[1].request.oldObject.metadata.managedFields[0].time = timeAt(1);
  expect((await recorded([at(10), healed])).lines).toHaveLength(2);
});

test('a denial at the mutating hook also names what it would have left to the validating one', () => {
  const before = stored({ metadata: { labels: { a: '1', b: '2' } }, spec: { a: 1, b: 2 } });
  const review = writeOf(before, (object) =>
    Object.assign(object, { metadata: { ...object.metadata, labels: {} }, spec: { c: 1 } }),
  );
  expect(engine('mode: enforce')(review, 'mutate').findings.map(({ rule, action }) => `${rule} ${action}`)).toEqual([
    'spec-clobber denied',
    'metadata-clobber denied',
  ]);
});

test('a repair promises nothing of the write', () => {
  expect(engine(repairing(clobber()))(clobber(), 'mutate').warnings).toEqual([
    expect.stringContaining('spec.network. The lost values were put back into this request. Patch'),
  ]);
});

test.each([
  ['', 'write-loop'],
  ['allow: [{ rules: [write-loop] }]', 'timestamp-only'],
  ['rules: { write-loop: "off" }', 'timestamp-only'],
])('under "%s", a loop of no-ops is told as %s', (policy, rule) => {
  const review = engine(policy);
  const decisions = Array.from({ length: 50 }, (_, turn) => {
    const write = writeOf(withVersion(stored({ spec: { a: 1 } }), 10 + turn), () => {});
    write.request.object.metadata.annotations = {};
    return review(write, 'validate', turn);
  });
  expect(decisions.slice(40).flatMap(({ findings }) => findings)).toHaveLength(rule === 'write-loop' ? 0 : 10);
});

test('a request that is set and cleared is no fight, where a field that is set and cleared is', () => {
  const fights = (set, clear) => {
    const review = engine();
    let object = stored({ spec: { size: 1 } });
    return Array.from({ length: 16 }, (_, turn) => {
      const name = turn % 2 ? 'worker' : 'asker';
      const write = writeOf(object, turn % 2 ? clear : set, {
        manager: name,
        user: `system:${name}`,
        second: turn + 1,
      });
      object = withVersion(write.request.object, 11 + turn);
      return summary(review(write, 'validate', turn));
    })
      .flat()
      .filter((line) => line.startsWith('field-fight'));
  };
  expect(
    fights(
      (object) => Object.assign(object, { operation: { sync: { to: 'v2' } } }),
      (object) => delete object.operation,
    ),
  ).toEqual([]);
  expect(
    fights(
      ({ spec }) => Object.assign(spec, { zone: 'a' }),
      ({ spec }) => delete spec.zone,
    ),
  ).toEqual(['field-fight warning reversals spec.zone']);
});

test('status that came along with a copy from another cluster is not called discarded', () => {
  const sends = (creationTimestamp) => {
    const before = stored({ metadata: { creationTimestamp: timeAt(0) }, spec: { a: 1 }, status: { phase: 'New' } });
    const after = edited(before, (object) => Object.assign(object, { status: { phase: 'Up' } }));
    const review = writeOf(before, () => {});
    review.request.object = { ...after, metadata: { ...after.metadata, creationTimestamp } };
    return summary(engine()(review, 'mutate'));
  };
  expect([sends(timeAt(-60)), sends(timeAt(0))]).toEqual([
    [],
    ['status-discarded warning main-resource-write status.phase'],
  ]);
});

test('a place that is set again after a loss is noted, with how', () => {
  const writesBack = (network, options?) => {
    const [review, loss] = [engine(), clobber()];
    review(loss);
    const write = writeOf(withVersion(loss.request.object, 11), ({ spec }) => Object.assign(spec, { network }), {
      manager: 'creator',
      user: 'system:creator',
      ...options,
    });
    return review(write).findings.map(({ reason, owners, paths }) => [reason, ...owners, ...paths].join(' '));
  };
  expect(writesBack({ vpc: 'main' })).toEqual([`same-value ${WRITER} spec.network`]);
  expect(writesBack({ vpc: 'other' })).toEqual([`set-again ${WRITER} spec.network`]);
  expect(writesBack({ vpc: 'main' }, { manager: 'patchguard-restore', named: true })).toEqual([
    `restored ${WRITER} spec.network`,
  ]);
});

test('a finalizer that is taken off eight times in one second is eight writes, and a fight of the one who takes it', () => {
  const review = engine();
  const lines = [];
  const recorder = new Recorder([{ add: ({ rule, user }) => lines.push(`${rule} ${user}`) }], new Metrics(), () => {});
  let object = stored({ metadata: { finalizers: ['a.io/b'] }, spec: { size: 1 } }, { manager: 'victim' });
  for (let turn = 0; turn < 16; turn++) {
    const manager = turn % 2 ? 'victim' : 'taker';
    const change = ({ metadata }) => Object.assign(metadata, { finalizers: turn % 2 ? ['a.io/b'] : undefined });
    const write = writeOf(object, change, { manager, user: `system:${manager}`, second: 0 });
    for (const hook of ['mutate', 'validate']) recorder.record(review(write, hook), false);
    object = withVersion(write.request.object, 11 + turn);
  }
  expect(lines.filter((line) => line === 'metadata-clobber system:taker')).toHaveLength(8);
  expect(lines.filter((line) => line.startsWith('field-fight'))).toEqual(['field-fight system:taker']);
});
