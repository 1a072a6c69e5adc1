import { parseJson } from '../dist/engine/fields/json-text.js';
import { answer } from '../dist/engine/guard/admission-response.js';
import { Guard } from '../dist/engine/guard/guard.js';
import { validatePolicy } from '../dist/engine/policy/parse.js';
import { Policy } from '../dist/engine/policy/policy.js';
import { readReview } from '../dist/engine/write/admission-review.js';
import { stored, writeOf } from '../test/support/objects.js';
import { inTurn, median } from './measure.js';

const SIZES = [100, 1000, 10_000];
const [WARM_UP, ROUNDS] = [2, 11];

const items = (size) =>
  Array.from({ length: size }, (_, index) => ({ name: `item-${index}`, value: `value-${index}` }));
const listWrite = (change) => (size) =>
  writeOf(stored({ spec: { size: 1, zone: 'a', items: items(size) } }, { keyed: { items: 'name' } }), ({ spec }) =>
    Object.assign(spec, { size: 2, items: change(spec.items) }),
  );

const SHAPES = {
  'object, one field changed': (size) =>
    writeOf(stored({ spec: Object.fromEntries(items(size).map((item) => [item.name, item])) }), ({ spec }) =>
      Object.assign(spec['item-0'], { value: 'new' }),
    ),
  'keyed list, one item changed': listWrite(([first, ...rest]) => [{ ...first, value: 'new' }, ...rest]),
  'keyed list, reversed': listWrite((list) => list.toReversed()),
  'keyed list, wholly lost': listWrite(() => undefined),
  'keyed list, lost item by item': listWrite((list) => list.slice(-1)),
};

/** CPU time from body to answer. Each sample covers the same number of items, so each pays its share of collection. */
function sample(judge, body, size) {
  const repeats = SIZES.at(-1) / size;
  const start = process.cpuUsage();
  for (let turn = 0; turn < repeats; turn++) judge(body);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / repeats;
}

function judgeIn(mode, stage) {
  const guard = new Guard(
    new Policy(validatePolicy(mode === 'repair' ? { protect: [{ paths: ['spec.**'] }] } : {}), { mode }),
  );
  return (body) => {
    // Not as the server reads it, whose cache would spare the repeats of a small body their parsing.
    const { uid, update } = readReview(parseJson(body.toString()));
    const decision = guard.review(update, stage, Date.now());
    if (decision.faults.length > 0) throw decision.faults[0].error;
    return answer(uid, decision, false);
  };
}

function growth(judge, shape) {
  const cases = SIZES.map((size) => ({ size, body: Buffer.from(JSON.stringify(shape(size))), times: [] }));
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const { size, body, times } of inTurn(cases, round)) times.push(sample(judge, body, size));
  }
  const [small, medium, large] = cases.map(({ times }) => median(times.slice(WARM_UP)));
  return {
    'ms at 10,000': large.toFixed(1),
    '1,000 / 100': (medium / small).toFixed(1),
    '10,000 / 1,000': (large / medium).toFixed(1),
  };
}

/** How the time of a review grows with ten times the input, beside that of parsing alone. */
export function scaling() {
  const [parse, enforce, repair] = [
    (body) => JSON.parse(body),
    judgeIn('enforce', 'validate'),
    judgeIn('repair', 'mutate'),
  ];
  return Object.entries(SHAPES).flatMap(([write, shape]) => [
    { write, by: 'JSON.parse alone', ...growth(parse, shape) },
    { write, by: 'enforce', ...growth(enforce, shape) },
    ...(write.includes('lost') ? [{ write, by: 'repair', ...growth(repair, shape) }] : []),
  ]);
}
