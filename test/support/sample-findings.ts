import { engine } from './engine.js';
import { clobber, condition, edited, reviewOf, stored, withVersion, writeOf } from './objects.js';

const account = (name) => `system:serviceaccount:${name}`;

/** Ten minutes of findings from the real engine: three losses, a loop, and two bursts of conflicts. */
export function sampleFindings() {
  const review = engine();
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

export const asLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
