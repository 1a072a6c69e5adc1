import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { httpsClient } from './https.js';
import { CLI, jsonLines, launch, scratchFile, scratchFolder, until } from './processes.js';

/** Runs the built program with `args` on free loopback ports, and resolves once it is ready. */
export async function startServe(args, { cli = CLI, nodeArgs = [], ...options } = {}) {
  const local = ['--host=127.0.0.1', '--port=0', '--metrics-port=0'];
  const running = launch(process.execPath, [...nodeArgs, cli, ...args, ...local], options);
  const { url, metricsUrl } = await until(() => jsonLines(running.stderr).find(({ msg }) => msg === 'ready'), running);
  const probe = (path) => fetch(metricsUrl + path);
  return Object.assign(running, {
    port: Number(new URL(url).port),
    probe,
    findings: () => jsonLines(running.stdout.slice(0, running.stdout.lastIndexOf('\n') + 1)),
    /** The sum of a metric's series whose labels hold all of `labels`. */
    async metric(name, ...labels) {
      const lines = (await (await probe('/metrics')).text()).split('\n');
      const series = lines.filter(
        (line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label)),
      );
      return series.length > 0 ? series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0) : undefined;
    },
    stop(signal = 'SIGTERM') {
      running.child.kill(signal);
      return running.ended;
    },
  });
}

/** `patchguard serve` with certificates of its own. `policy` is the text of a policy file. */
export async function startGuard({ mode = 'dry-run', policy, args = [], certDir = scratchFolder(), ...options } = {}) {
  const policyArgs = policy ? ['--policy', scratchFile('policy.yaml', policy)] : [];
  const guard = await startServe(['serve', '--mode', mode, '--cert-dir', certDir, ...policyArgs, ...args], options);
  const caFile = join(certDir, 'ca.crt');
  const ca = existsSync(caFile) ? readFileSync(caFile) : undefined;
  const call = httpsClient(guard.port, { ca });
  const review = async (stage, body) => (await call('POST', `/${stage}`, body)).body.response;
  return Object.assign(guard, { ca, certDir, call, review });
}
