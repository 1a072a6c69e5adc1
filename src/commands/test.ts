import { createWriteStream, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../engine/text/input-error.js';
import { counted, printable } from '../engine/text/phrases.js';
import { loadPolicy } from '../io/input/policy-file.js';
import { judgeSuite } from '../tools/testbed/judge-suite.js';
import { withoutSecrets } from '../tools/testbed/keep-recording.js';
import { codeOf } from '../tools/testbed/run-command.js';
import { runSuite } from '../tools/testbed/run-suite.js';
import { Progress } from '../tools/views/progress.js';
import { junit, type SuiteCase, suiteEntry } from '../tools/views/suite-result.js';
import { say } from '../tools/views/terminal.js';
import type { VerdictFlags } from '../tools/views/verdicts.js';
import type { PolicySource } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

interface TestFlags extends PolicySource, Pick<VerdictFlags, 'failOn' | 'showValues'> {
  readonly plant?: boolean;
  readonly foreign?: readonly string[];
  readonly junit?: string;
  readonly record?: string;
}

/** Before the suite runs, so that a wrong path does not cost a whole run. */
function openOutput(file: string | undefined): number | undefined {
  try {
    return file === undefined ? undefined : openSync(file, 'w');
  } catch (error) {
    throw new InputError(printable(`cannot write ${file}: ${messageOf(error)}`));
  }
}

export async function test(command: readonly string[], flags: TestFlags): Promise<number> {
  keepHeapSmall(50);
  const policy = await loadPolicy(flags.policy, {});
  const junitFile = openOutput(flags.junit);
  const recordFile = openOutput(flags.record);
  const folder = mkdtempSync(join(tmpdir(), 'patchguard-test-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const run = await runSuite(command, folder, { foreign: flags.foreign ?? (flags.plant ? [] : undefined) });
  if (run.interruption) return codeOf(run.interruption);

  const progress = new Progress([]);
  const files = run.servers.map(({ file }) => file);
  const cases = await judgeSuite(files, policy, progress, flags.showValues);
  const problems = [
    ...run.problems,
    ...(progress.problems > 0 ? [`${counted(progress.problems, 'update')} could not be judged`] : []),
  ];
  const fails = ({ found, lostPlant }: SuiteCase): boolean =>
    flags.failOn === 'warning' || (flags.failOn === 'error' && (lostPlant || found.severity === 'error'));
  const updates = run.servers.reduce((sum, server) => sum + server.updates, 0);
  const planted = run.servers.reduce((sum, { planter }) => sum + (planter?.planted ?? 0), 0);
  for (const entry of cases) ['', ...suiteEntry(entry)].forEach(say);
  say('');
  for (const problem of problems) say(`patchguard: ${problem}.`);
  const plants = planted > 0 ? `, with plants in ${counted(planted, 'object')}` : '';
  say(
    `patchguard: ${counted(cases.length, 'case')} in ${counted(updates, 'update')} on ${counted(run.servers.length, 'API server')}${plants}.`,
  );
  if (cases.length > 0) say("If one is a test fixture's own write, allow it in a file for --policy.");
  if (run.mindsPlants)
    say('The suite passes without plants, so that counts. The tests that failed with them may have ended early.');

  if (junitFile !== undefined) writeFileSync(junitFile, junit(cases, fails, problems));
  if (recordFile !== undefined) await pipeline(withoutSecrets(files), createWriteStream('', { fd: recordFile }));
  if (run.code !== 0 && !run.lacksBinary) return run.code;
  if (cases.some(fails)) return 1;
  return problems.length > 0 ? 2 : 0;
}
