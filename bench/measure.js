// Readings of other processes, from Linux's /proc, and the load that they are put under.
import { readdirSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';

/** The time that all of a process's threads have run, collectors and compilers included. */
export function cpuMs(pid) {
  const nanoseconds = (task) => Number(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0]);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task), 0) / 1e6;
}

const statusMiB = (pid, key) =>
  Number(new RegExp(`${key}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
export const peakMiB = (pid) => Math.round(statusMiB(pid, 'VmHWM'));
export const residentMiB = (pid) => Math.round(statusMiB(pid, 'VmRSS'));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const spread = (values, digits = 2) =>
  `${median(values).toFixed(digits)} (${Math.min(...values).toFixed(digits)} to ${Math.max(...values).toFixed(digits)})`;

/** Each round starts with another contender, so that none always runs on a warmer machine. */
export const inTurn = (contenders, round) => contenders.map((_, at) => contenders[(at + round) % contenders.length]);

/** Posts `{ stage, body }` calls over kept-alive TLS connections, and returns how often each status came. */
export function loadClient({ port, ca, pathOf = (stage) => `/${stage}?timeout=10s` }, connections) {
  const agent = new Agent({ keepAlive: true, maxSockets: connections, ca });
  const post = ({ stage, body }) =>
    new Promise((resolve, reject) => {
      const options = {
        host: '127.0.0.1',
        port,
        method: 'POST',
        path: pathOf(stage),
        agent,
        headers: { 'content-type': 'application/json' },
      };
      request(options, (response) => response.resume().on('end', () => resolve(response.statusCode)))
        .on('error', reject)
        .end(body);
    });
  return async (calls) => {
    const [queue, statuses] = [calls[Symbol.iterator](), {}];
    const work = async () => {
      for (const call of queue) {
        const status = await post(call);
        statuses[status] = (statuses[status] ?? 0) + 1;
      }
    };
    await Promise.all(Array.from({ length: connections }, work));
    return statuses;
  };
}

export function allAnswered(statuses) {
  if (Object.keys(statuses).join() !== '200')
    throw new Error(`not every review was answered: ${JSON.stringify(statuses)}`);
}
