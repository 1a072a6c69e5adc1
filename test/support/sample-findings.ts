import { createHash } from 'node:crypto';
import { engine } from './engine.js';
import { clobber, condition, edited, reviewOf, stored, withVersion, writeOf } from './objects.js';

const account = (name) => `system:serviceaccount:${name}`;

/** Ten minutes of findings from the real engine: three losses, a loop, and two bursts of conflicts. */
export function sampleFindings() {
  const review = engine('unmask: [{ paths: [spec] }]');
  const calls = [40, 260, 480].map((second, at) => [
    clobber(
      { name: `lab-${at % 2}`, uid: `lab-${at % 2}`, resourceVersion: `${second}` },
      { user: account('kamaji:controller') },
    ),
    second,
  ]);

  let probed = stored({
    kind: 'Machine',
    metadata: { name: 'worker-0', uid: 'worker-0' },
    status: { conditions: [condition('Ready')] },
  });
  for (let second = 200; second < 420; second++) {
    const restamp = ({ status }) => Object.assign(status, { conditions: [condition('Ready', 'True', second)] });
    const write = writeOf(probed, restamp, { subresource: 'status', user: account('addons:prober') });
    calls.push([write, second]);
    probed = withVersion(write.request.object, second);
  }

  const host = stored({ kind: 'Host', metadata: { name: 'rack-7', uid: 'rack-7' }, spec: { online: true } });
  const relabelled = edited(host, ({ metadata }) => Object.assign(metadata, { labels: { rack: '7' } }), {
    manager: 'inventory',
  });
  for (const second of [100, 540].flatMap((start) => Array.from({ length: 20 }, (_, turn) => start + turn))) {
    calls.push([
      reviewOf(withVersion(relabelled, second), withVersion(host, second - 1), {
        user: account('metal:host-operator'),
      }),
      second,
    ]);
  }
  return calls.sort((a, b) => a[1] - b[1]).flatMap(([call, second]) => review(call, 'sole', second).findings);
}

/** A loss a minute in staging, one in each of 200 tenants, three in prod, two loops and many conflicts. */
export function dayOfFindings() {
  const samples = sampleFindings();
  const day = [];
  const add = (rule, count, secondOf, placeOf, changes = {}) => {
    const sample = samples.find((each) => each.rule === rule);
    for (let at = 0; at < count; at++) {
      const [namespace, name] = placeOf(at).split('/');
      const object = { ...sample.object, namespace, name, uid: placeOf(at), resourceVersion: `${day.length + 1}` };
      const time = new Date(Date.UTC(2026, 0, 1, 0, 0, secondOf(at))).toISOString();
      const id = createHash('sha256').update(`${day.length}`).digest('hex').slice(0, 16);
      day.push({ ...sample, id, time, object, ...changes });
    }
  };
  const minutes =
    (start, step = 1) =>
    (at) =>
      60 * (start + at * step);
  add('spec-clobber', 1440, minutes(0), () => 'staging/lab');
  add('spec-clobber', 3, minutes(1100, 90), (at) => `prod/db-${at}`);
  add('spec-clobber', 200, minutes(540), (at) => `tenant-${at}/app`, { user: account('tenancy:sync') });
  add('write-loop', 600, minutes(30), () => 'preprod/worker-0');
  add('write-loop', 120, minutes(1000), () => 'preprod/worker-1');
  add('conflict-burst', 4, minutes(100, 300), () => 'metal/rack-7');
  add(
    'stale-write',
    8000,
    (at) => at * 10,
    (at) => `metal/rack-${at % 40}`,
  );
  return day.sort((a, b) => a.time.localeCompare(b.time));
}

export const asLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
