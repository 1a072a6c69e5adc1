import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { shellWord } from '../../engine/cases/command-lines.js';
import { BINARIES } from './binaries.js';
import { type Message, removeLeftovers, type WrapperSettings } from './wrapper-protocol.js';

export interface WrapperListener {
  /** The API server waits for this, and its wrapper for the function that it returns. */
  starting(args: readonly string[]): Promise<() => Promise<void>>;
  failed(cause: string): void;
}

const WRAPPER = fileURLToPath(new URL('wrapper.js', import.meta.url));

function kill(pid: number | undefined): void {
  try {
    if (pid) process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** This end of the connections to the wrappers that a suite starts. */
export class Wrappers {
  private readonly secret = randomUUID();
  private readonly server = createServer((socket) => this.accept(socket));
  private readonly running = new Map<Socket, { done: Promise<void>; pid?: number }>();
  private readonly started: (readonly string[])[] = [];
  private readonly listener: WrapperListener;

  constructor(listener: WrapperListener) {
    this.listener = listener;
  }

  /** Returns the variables that make envtest start them. */
  async install(folder: string): Promise<Record<string, string>> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const named = Object.fromEntries(Object.entries(BINARIES).map(([name, variable]) => [name, process.env[variable]]));
    const settings: WrapperSettings = { port: (this.server.address() as AddressInfo).port, secret: this.secret, named };
    writeFileSync(join(folder, 'settings.json'), JSON.stringify(settings));
    for (const name of Object.keys(BINARIES)) {
      const command = [process.execPath, WRAPPER, join(folder, 'settings.json'), name].map(shellWord).join(' ');
      writeFileSync(join(folder, name), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o700 });
    }
    return Object.fromEntries(Object.entries(BINARIES).map(([name, variable]) => [variable, join(folder, name)]));
  }

  /** Stops the servers that the suite has left running. */
  async close(): Promise<void> {
    this.server.close();
    for (const [socket, { pid }] of this.running) pid ? kill(pid) : socket.destroy();
    await Promise.all([...this.running.values()].map(({ done }) => done));
    this.started.forEach(removeLeftovers);
  }

  private accept(socket: Socket): void {
    const state: { done: Promise<void>; pid?: number } = { done: Promise.resolve() };
    const follow = async (): Promise<void> => {
      let atEnd: (() => Promise<void>) | undefined;
      const lines = createInterface({ input: socket });
      socket.once('close', () => lines.close());
      for await (const line of lines) {
        const { secret, starting, pid, ended } = JSON.parse(line) as Message & { secret: string };
        if (secret !== this.secret) return;
        if (starting) this.started.push(starting.args);
        // envtest first asks which flags there are.
        if (starting?.name === 'kube-apiserver' && !starting.args.includes('--help'))
          atEnd = await this.listener.starting(starting.args);
        if (ended?.failure) this.listener.failed(ended.failure);
        else if (ended) await atEnd?.();
        state.pid = pid;
        socket.write('\n');
      }
    };
    state.done = follow()
      .catch(() => {}) // a wrapper that is killed resets its connection
      .then(() => {
        socket.destroy();
        kill(state.pid);
        this.running.delete(socket);
      });
    this.running.set(
      socket.on('error', () => {}),
      state,
    );
  }
}
