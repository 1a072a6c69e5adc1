import { condition, reviewOf, stored, withVersion, writeOf } from '../test/support/objects.js';
import { startPatchguard } from './contenders.js';
import { allAnswered, loadClient, residentMiB } from './measure.js';

const [REVIEWS, OBJECTS, WRITERS, READINGS] = [1_000_000, 100_000, 10_000, 10];

/** Small writes that between them fill every store: changes, restamps, conflicts and losses. */
function templates() {
  const object = stored({
    metadata: { name: '@object', uid: '@object' },
    spec: { size: 1, zone: 'a', disk: { size: 1 } },
    status: { conditions: [condition('Ready')] },
  });
  const options = { user: '@writer' };
  const change = ['validate', writeOf(object, ({ spec }) => Object.assign(spec, { size: 2, zone: '@turn' }), options)];
  const restamp = ({ status }) => Object.assign(status, { conditions: [condition('Ready', 'True', 9)] });
  return [
    ...Array(4).fill(change),
    ['validate', writeOf(object, restamp, { ...options, subresource: 'status' })],
    ['mutate', reviewOf(withVersion(object, 99), object, options)],
    ['validate', writeOf(object, ({ spec }) => Object.assign(spec, { size: 2, disk: undefined }), options)],
  ].map(([stage, review]) => ({ stage, text: JSON.stringify(review) }));
}

function* calls(shapes, from, to) {
  for (let turn = from; turn < to; turn++) {
    const { stage, text } = shapes[turn % shapes.length];
    const writer = (turn + Math.floor(turn / OBJECTS)) % WRITERS;
    yield {
      stage,
      body: text
        .replaceAll('@object', `object-${turn % OBJECTS}`)
        .replace('@writer', `writer-${writer}`)
        .replace('@turn', turn),
    };
  }
}

/** Whether memory and metric series level off over a million reviews. */
export async function soak() {
  const guard = await startPatchguard();
  const [send, shapes, step, rows] = [loadClient(guard, 8), templates(), REVIEWS / READINGS, []];
  for (let done = 0; done < REVIEWS; done += step) {
    allAnswered(await send(calls(shapes, done, done + step)));
    const series = (await (await guard.probe('/metrics')).text()).match(/^patchguard_/gm).length;
    rows.push({ reviews: done + step, 'resident MiB': residentMiB(guard.child.pid), series });
  }
  return rows;
}
