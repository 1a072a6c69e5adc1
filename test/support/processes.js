// Child processes and scratch folders, none of which outlives the process that made it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

const children = new Set();
const folders = [];

export function cleanUp() {
  for (const child of children) child.kill('SIGKILL');
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}
process.once('exit', cleanUp).once('SIGINT', () => process.exit(130));

export function scratchFolder() {
  folders.push(mkdtempSync(join(tmpdir(), 'patchguard-')));
  return folders.at(-1);
}

export function scratchFile(name, content) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

export function launch(command, args, options = {}) {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...options.env } });
  const running = { child, stdout: '', stderr: '', ended: once(child, 'close').then(([code]) => code) };
  for (const stream of ['stdout', 'stderr']) {
    child[stream]?.setEncoding('utf8').on('data', (text) => {
      running[stream] += text;
    });
  }
  child.stdin?.on('error', () => {}); // it may exit without reading
  children.add(child);
  child.once('exit', () => children.delete(child));
  return running;
}

export async function run(command, args, { input, ...options } = {}) {
  const running = launch(command, args, options);
  running.child.stdin.end(input);
  return { code: await running.ended, stdout: running.stdout, stderr: running.stderr };
}

export const patchguard = (args, options) => run(process.execPath, [CLI, ...args], options);

/** Polls until `ready` gives something, and fails with the program's output if it ends first. */
export async function until(ready, running, seconds = 90) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    const result = await Promise.resolve()
      .then(ready)
      .catch(() => undefined);
    if (result) return result;
    if (running && running.child.exitCode !== null) break;
  }
  throw new Error(`gave up waiting for ${ready}\n${running?.stderr.slice(-2000) ?? ''}`);
}

/** Below the range that the kernel hands out, so that no outgoing connection takes the port first. */
export async function freePort() {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 20_000);
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false)) return once(server.close(), 'close').then(() => port);
  }
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
