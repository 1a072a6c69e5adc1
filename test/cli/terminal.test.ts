import { expect, test } from 'vitest';
import { clobber } from '../support/objects.js';
import { CLI, run, scratchFile } from '../support/processes.js';
import { asLines } from '../support/sample-findings.js';
import { onPath } from '../support/tools.js';

const hasScript = process.platform === 'linux' && onPath('script');

/** `script` gives the program a terminal. The pause makes the run long enough to show progress. */
async function replayOnTerminal(NO_COLOR) {
  const command = '(cat "$CALLS"; sleep 4; cat "$CALLS") | "$NODE" "$CLI" replay -';
  const env = {
    CLI,
    NODE: process.execPath,
    CALLS: scratchFile('calls', asLines([clobber()])),
    TERM: 'xterm',
    NO_COLOR,
    CI: undefined,
    FORCE_COLOR: undefined,
  };
  return (await run('script', ['-qc', command, '/dev/null'], { env })).stdout;
}

test.skipIf(!hasScript)('a terminal gets progress, and colour unless NO_COLOR is set', async () => {
  const [coloured, plain] = await Promise.all([replayOnTerminal(undefined), replayOnTerminal('1')]);
  expect(coloured).toContain('\u001b[31merror');
  expect(plain).toContain('error    spec-clobber');
  expect(plain).not.toContain('\u001b[31m');
  expect(plain).toContain('\r\u001b[KRead 0 MiB');
});
