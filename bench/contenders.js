import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startGuard } from '../test/support/guard-process.js';
import { httpsClient } from '../test/support/https.js';
import { clobber } from '../test/support/objects.js';
import { freePort, launch, ROOT, until } from '../test/support/processes.js';

/** The image's own, so that figures on any Node are those of the image's heap. */
const [, NODE_OPTIONS] = /\bNODE_OPTIONS=(\S+)/.exec(readFileSync(join(ROOT, 'Dockerfile'), 'utf8'));

/** Findings are written as usual, and thrown away. */
export async function startPatchguard(options = {}) {
  const guard = await startGuard({
    mode: 'enforce',
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { NODE_OPTIONS },
    ...options,
  });
  return Object.assign(guard, { name: 'patchguard' });
}

async function started(name, running, { port, ca, path, allows }) {
  const { body } = await until(() => httpsClient(port, { ca })('POST', path, clobber()), running);
  if (body.response?.allowed !== allows) throw new Error(`${name} gave the wrong verdict: ${JSON.stringify(body)}`);
  return Object.assign(running, { name, port, ca });
}

/** The others serve patchguard's own certificate, so that TLS costs all three the same. */
export async function startFloor({ certDir, ca }) {
  const port = await freePort();
  const running = launch(process.execPath, [join(ROOT, 'bench/floor.js'), certDir, `${port}`]);
  return started('floor', running, { port, ca, path: '/validate', allows: true });
}

export async function startOpa({ certDir, ca }, binary, policy) {
  const port = await freePort();
  const tls = [`--tls-cert-file=${join(certDir, 'tls.crt')}`, `--tls-private-key-file=${join(certDir, 'tls.key')}`];
  const running = launch(binary, [
    'run',
    '--server',
    '--skip-version-check',
    '--log-level=error',
    `--addr=127.0.0.1:${port}`,
    ...tls,
    policy,
  ]);
  return Object.assign(await started('OPA', running, { port, ca, path: '/', allows: false }), { pathOf: () => '/' });
}
