import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long a suite gets to stop by itself. */
const GRACE_MS = 10_000;

export const codeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

const exitOn = (signal: NodeJS.Signals): never => process.exit(codeOf(signal));

/** Without -count=1, `go test` may answer from its cache and start nothing. The variable would hide `go env -w`. */
function goFlags(): string {
  let flags = process.env.GOFLAGS ?? '';
  try {
    flags ||= execFileSync('go', ['env', 'GOFLAGS'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim();
  } catch {
    // The suite may be a compiled test, on a machine with no Go.
  }
  return /(^|\s)--?count=/.test(flags) ? flags : `${flags} -count=1`.trim();
}

/** Runs the command on this process's own input and output. `interruption` is the signal that a person sent to both. */
export async function runCommand(
  [command = '', ...args]: readonly string[],
  env: Record<string, string>,
): Promise<{ code: number; interruption?: NodeJS.Signals }> {
  const child = spawn(command, args, { stdio: 'inherit', env: { ...process.env, GOFLAGS: goFlags(), ...env } });
  let interruption: NodeJS.Signals | undefined;
  const pass = (signal: NodeJS.Signals): void => {
    interruption = signal;
    // A terminal has sent Ctrl-C to the command too, and a second one would cut its clean-up short.
    if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
    setTimeout(() => child.kill('SIGKILL'), GRACE_MS).unref();
  };
  for (const signal of SIGNALS) process.on(signal, pass).off(signal, exitOn);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return { code: code ?? codeOf(signal), interruption };
  } catch (error) {
    const why = messageOf(error).includes('ENOENT') ? 'there is no such command' : messageOf(error);
    throw new InputError(printable(`cannot run ${command}: ${why}`));
  } finally {
    for (const signal of SIGNALS) process.off(signal, pass).on(signal, exitOn);
  }
}
