// A program that envtest starts in place of kube-apiserver or etcd. It runs the real one with the same arguments.
// envtest puts each in a process group of its own, which Ctrl-C and the death of the suite do not reach. So the
// wrapper and `patchguard test` hold a connection, and each stops the server once the other has gone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { type Binary, binaryPath, missingText } from './binaries.js';
import { type Message, removeLeftovers, type WrapperSettings } from './wrapper-protocol.js';

const [settingsFile = '', name, ...args] = process.argv.slice(2) as [string, Binary, ...string[]];
const { port, secret, named } = JSON.parse(readFileSync(settingsFile, 'utf8')) as WrapperSettings;
const path = binaryPath(name, named[name]);
const parent = connect(port, '127.0.0.1').on('error', () => {});
const closed = new Promise((resolve) => parent.once('close', resolve));

/** Resolves with whether `patchguard test` is still there. */
function tell(message: Message): Promise<boolean> {
  parent.write(`${JSON.stringify({ ...message, secret })}\n`);
  return Promise.race([
    new Promise((resolve) => parent.once('data', resolve)).then(() => true),
    closed.then(() => false),
  ]);
}

if (!(await tell({ starting: { name, args } }))) process.exit(1);
const server = spawn(path, args, { stdio: 'inherit' });
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => server.kill(signal));
const ended = once(server, 'exit').then(
  ([code]) => ({ code: (code as number | null) ?? 1 }),
  () => ({ code: 127, failure: missingText(name, path) }),
);
void closed.then(() => server.kill('SIGKILL'));
await tell({ pid: server.pid });
const end = await ended;
if (!(await tell({ ended: end }))) {
  removeLeftovers(args);
  rmSync(dirname(settingsFile), { recursive: true, force: true });
}
process.exit(end.code);
