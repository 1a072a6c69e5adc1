import { createWriteStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGuard } from '../dist/index.js';
import { clobber, timeAt, withVersion } from '../test/support/objects.js';
import { CLI, jsonLines, ROOT, run, scratchFolder } from '../test/support/processes.js';
import { inTurn, spread } from './measure.js';
import { machine, writeAt } from './workload.js';

const [LOG_BYTES, LOG_OBJECTS] = [1e9, 20_000];
const ROUNDS = 5;
export const PRINT_PEAK =
  'data:text/javascript,process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';

/** Objects come in groups of 2,000, each written a few times, so that there are more than replay can remember. */
function* auditLog() {
  const entries = Array.from({ length: 4 }, (_, turn) => {
    const { object } = writeAt(machine(0), turn === 2 ? 42 : turn + 1).request;
    const entry = {
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      level: 'RequestResponse',
      stage: 'ResponseComplete',
      stageTimestamp: '@time',
      verb: 'update',
      user: { username: 'controller' },
      objectRef: {
        apiGroup: 'cluster.x-k8s.io',
        apiVersion: 'v1beta1',
        resource: 'machines',
        namespace: 'default',
        name: 'lab-0',
      },
      responseStatus: { code: 200 },
      requestObject: withVersion(object, 10 + turn),
      responseObject: withVersion(object, 11 + turn),
    };
    return `${JSON.stringify(entry)}\n`;
  });
  for (let turn = 0, bytes = 0; bytes < LOG_BYTES; turn++) {
    const index = ((turn % 2000) + 2000 * Math.floor(turn / 8000)) % LOG_OBJECTS;
    const text = entries[Math.floor(turn / 2000) % 4].replace('@time', timeAt(Math.floor(turn / 10)));
    const line = text.replaceAll('lab-0', `lab-${index}`).replaceAll('000000000000', String(index).padStart(12, '0'));
    bytes += line.length;
    yield line;
  }
}

/** Ten findings an object, and a hundred a writer. */
function* findingsLog(count, samples = createGuard().review(clobber()).findings) {
  const objects = count / 10;
  for (let turn = 0; turn < count; turn++) {
    const finding = samples[turn % samples.length];
    const object = { ...finding.object, name: `object-${turn % objects}` };
    const varied = {
      id: turn.toString(16).padStart(16, '0'),
      time: timeAt(turn % 86_400),
      user: `writer-${(turn + Math.floor(turn / objects)) % (count / 100)}`,
      object,
    };
    yield `${JSON.stringify({ ...finding, ...varied })}\n`;
  }
}

async function written(lines) {
  const file = join(scratchFolder(), 'input.jsonl');
  await pipeline(lines, createWriteStream(file));
  return file;
}

async function measured(command, file, flags, outcome) {
  const start = performance.now();
  const { code, stdout, stderr } = await run(process.execPath, ['--import', PRINT_PEAK, CLI, command, file, ...flags]);
  if (code !== 0) throw new Error(stderr);
  return {
    command: [command, ...flags].join(' '),
    'input MB': Math.round(statSync(file).size / 1e6),
    read: outcome.exec(stdout)[0],
    seconds: Math.round((performance.now() - start) / 1000),
    'peak MiB': Math.round(Number(/peak (\d+)/.exec(stderr)[1]) / 1024),
  };
}

/** Peak memory of `replay` on 1 GB of audit log, and of `report` on a million findings. */
export async function offline() {
  const [audit, findings] = [await written(auditLog()), await written(findingsLog(1_000_000))];
  return [
    await measured('replay', audit, ['--fail-on=never'], /(?<=Judged )\d+ writes: \d+ errors/),
    await measured('report', findings, [], /\d+ findings from \d+ controllers/),
  ];
}

async function secondsOf(checkout, args) {
  const start = performance.now();
  const { code, stderr } = await run(process.execPath, [join(checkout, 'dist/cli.js'), ...args]);
  // An early build lacks some commands.
  if (code !== 0 && !stderr.includes('unknown command')) throw new Error(stderr);
  return code === 0 ? (performance.now() - start) / 1000 : undefined;
}

async function sideBySide(checkouts, args) {
  const builds = checkouts.map((checkout) => ({ checkout, times: [] }));
  for (let round = 0; round < ROUNDS; round++)
    for (const { checkout, times } of inTurn(builds, round)) times.push(await secondsOf(checkout, args));
  return builds
    .filter(({ times }) => times[0])
    .map(({ checkout, times }) => {
      const ratios = times.map((time, round) => builds[0].times[round] / time);
      return { checkout, seconds: spread(times, 1), 'the first / this': spread(ratios) };
    });
}

/** Wall time of `report` and `cases` on 100,000 findings, for this build and others in turn. A log of 0.1.0 shows text. */
export async function views({ beside }) {
  const released = jsonLines(readFileSync(join(ROOT, 'test/fixtures/release-0.1.0/findings.jsonl'), 'utf8'));
  const logs = { hidden: await written(findingsLog(100_000)), shown: await written(findingsLog(100_000, released)) };
  const rows = [];
  for (const [text, file] of Object.entries(logs))
    for (const command of ['report', 'cases'])
      for (const row of await sideBySide([ROOT, ...beside], [command, file])) rows.push({ text, command, ...row });
  return rows;
}
