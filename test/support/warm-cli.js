// Most of a short command's time goes into imports, so tests run theirs in processes that have run one before.
import { randomUUID } from 'node:crypto';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { CLI, patchguard as inOwnProcess, launch, ROOT, scratchFile } from './processes.js';

/** These take signals, or clean up as their process exits. */
const NEED_OWN_PROCESS = ['serve', 'test'];
/** By their options. */
const idle = new Map();

export async function patchguard(args, { input, ...options } = {}) {
  if (NEED_OWN_PROCESS.includes(args[0])) return inOwnProcess(args, { input, ...options });
  const key = JSON.stringify(options);
  const pool = (idle.get(key) ?? []).filter(({ child }) => !child.killed);
  idle.set(key, pool);
  const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
  const running =
    pool.pop() ?? launch(process.execPath, [join(ROOT, 'test/support/warm-cli-child.js')], { ...options, stdio });
  const [{ child }, end] = [Object.assign(running, { stdout: '', stderr: '' }), randomUUID()];
  child.send({ cli: CLI, args, inputFile: input === undefined ? devNull : scratchFile('input', input), end });

  const finished = new Promise((resolve) => {
    function check() {
      const [, code] = running.stderr.split(end);
      if (!code?.endsWith('\n') || !running.stdout.endsWith(end)) return;
      for (const stream of [child.stdout, child.stderr]) stream.off('data', check);
      resolve(Number(code));
    }
    for (const stream of [child.stdout, child.stderr]) stream.on('data', check);
  });
  const code = await Promise.race([finished, running.ended]);
  const [[stdout], [stderr]] = [running.stdout.split(end), running.stderr.split(end)];
  if (child.connected) idle.get(key).push(running);
  return { code, stdout, stderr };
}
