import { existsSync } from 'node:fs';
import { unique } from '../../engine/text/collections.js';
import { InputError } from '../../engine/text/input-error.js';
import { counted, printable } from '../../engine/text/phrases.js';
import { say } from '../views/terminal.js';
import { BINARIES, type Binary, binaryPath, missingText } from './binaries.js';
import { Recorder } from './recorder.js';
import { runCommand } from './run-command.js';
import type { Planting, WatchedServer } from './watched-server.js';
import { Wrappers } from './wrappers.js';

export interface SuiteRun extends Awaited<ReturnType<typeof runCommand>> {
  readonly servers: readonly WatchedServer[];
  /** Why the recording is not whole. With any, the run must not pass. */
  readonly problems: readonly string[];
  readonly lacksBinary: boolean;
  /** It failed with plants, and passed without. */
  readonly mindsPlants?: boolean;
}

const NONE_STARTED =
  'the command started no kube-apiserver through TEST_ASSET_KUBE_APISERVER. If Go printed "(cached)", pass -count=1. ' +
  'A suite that uses an existing cluster, or sets the path of its binaries itself, cannot be watched';

function problemsOf(servers: readonly WatchedServer[]): string[] {
  if (servers.length === 0) return [NONE_STARTED];
  const problems = servers.flatMap((server) => [...server.problems, server.whyUnregistered ?? []].flat());
  const dead = servers.filter(({ isLive }) => !isLive).length;
  if (dead > 0)
    problems.unshift(
      `the hooks never went live in ${dead} of ${counted(servers.length, 'API server')}: it failed to start, or has admission webhooks turned off`,
    );
  else if (servers.every(({ updates }) => updates === 0))
    problems.push('the suite updated no object, so nothing was recorded');
  return unique(problems);
}

/** Runs the command, and records each API server that it starts into `folder`. None of them outlives this. */
async function runOnce(command: readonly string[], folder: string, planting: Planting): Promise<SuiteRun> {
  for (const [name, variable] of Object.entries(BINARIES) as [Binary, string][]) {
    // With neither variable, the command may yet set one, as `make test` does.
    const path = binaryPath(name, process.env[variable]);
    const isNamed = (process.env[variable] || process.env.KUBEBUILDER_ASSETS) && path.includes('/');
    if (isNamed && !existsSync(path)) throw new InputError(printable(missingText(name, path)));
  }
  const recorder = new Recorder(folder, planting);
  const failures = new Set<string>();
  const wrappers = new Wrappers({
    async starting(args) {
      const server = await recorder.watch(args);
      return () => server.checkHooksRemain();
    },
    failed: (cause) => failures.add(cause),
  });
  const running = runCommand(command, await wrappers.install(folder));
  void recorder.listen(); // while the suite compiles
  const outcome = await running.finally(() => wrappers.close().then(() => recorder.close()));
  const { servers } = recorder;
  const lacksBinary = failures.size > 0;
  return { ...outcome, servers, lacksBinary, problems: lacksBinary ? [...failures] : problemsOf(servers) };
}

/** A healthy test may count or compare what is planted. So where plants are in play, a second run with none decides. */
export async function runSuite(command: readonly string[], folder: string, planting: Planting): Promise<SuiteRun> {
  const first = await runOnce(command, folder, planting);
  if (!planting.foreign || first.interruption || first.lacksBinary || first.servers.length === 0) return first;
  const unknown = planting.foreign
    .filter((name) => !first.servers.some(({ planter }) => planter?.foreignSeen.has(name)))
    .map((name) => `--foreign ${name}: the suite installed no CRD of that group or kind`);
  if (first.code === 0) return { ...first, problems: [...first.problems, ...unknown] };

  say('');
  say('patchguard: the suite failed with plants. Running it again without, to tell whether they are the cause.');
  const second = await runOnce(command, folder, { foreign: undefined });
  return {
    ...second,
    servers: [...first.servers, ...second.servers],
    problems: [...second.problems, ...unknown],
    mindsPlants: second.code === 0,
  };
}
