import { join } from 'node:path';
import { findOpa } from '../test/support/tools.js';
import { guardWithSchemas } from './cluster.js';
import { startFloor, startOpa, startPatchguard } from './contenders.js';
import { allAnswered, cpuMs, inTurn, loadClient, peakMiB, spread } from './measure.js';
import { workload } from './workload.js';

const CALLS_A_TURN = 250;
export const CONNECTIONS = 4;
export const [WARM_UP, ROUNDS] = [5, 11];

/** CPU time a review and peak memory, for patchguard, the floor and OPA, or other builds, on the same calls. */
export async function cpu({ recording, opaPolicy, withSchemas, crds, beside }) {
  const callsOf = workload(recording);
  const guard = withSchemas ? (await guardWithSchemas(callsOf(0), crds)).guard : await startPatchguard();
  if (beside.length > 0) {
    const others = [];
    for (const name of beside)
      others.push(Object.assign(await startPatchguard({ cli: join(name, 'dist/cli.js') }), { name }));
    return compared([guard, await startFloor(guard), ...others], callsOf);
  }
  const opa = findOpa();
  if (!opa) console.log('OPA is left out: put opa on PATH, or install micromamba, mamba or conda.');
  return compared([guard, await startFloor(guard), ...(opa ? [await startOpa(guard, opa, opaPolicy)] : [])], callsOf);
}

/** Each server's CPU time a review, and the first one's as a multiple of it. */
export async function compared(servers, callsOf) {
  const [guard] = servers;
  const contenders = servers.map((server) => ({ server, send: loadClient(server, CONNECTIONS), times: [] }));
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    const calls = callsOf(round);
    const before = contenders.map(({ server }) => cpuMs(server.child.pid));
    // Short turns give all contenders the same share of whatever else the machine is doing.
    for (let turn = 0; turn * CALLS_A_TURN < calls.length; turn++) {
      const slice = calls.slice(turn * CALLS_A_TURN, (turn + 1) * CALLS_A_TURN);
      for (const { send } of inTurn(contenders, turn)) allAnswered(await send(slice));
    }
    if (round < WARM_UP) continue;
    for (const [at, { server, times }] of contenders.entries())
      times.push((cpuMs(server.child.pid) - before[at]) / calls.length);
  }
  if (await guard.metric('patchguard_internal_errors_total')) throw new Error(guard.stderr);
  return contenders.map(({ server, times }) => ({
    contender: server.name,
    'CPU ms a review': spread(times, 3),
    'the first / this': spread(times.map((time, round) => contenders[0].times[round] / time)),
    'peak MiB': peakMiB(server.child.pid),
  }));
}
