// One control plane for each of the test runner's workers, which its files use in turn.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { checkpoint, rollBack } from './checkpoint.js';
import { connectTo, startControlPlane } from './control-plane.js';

export const AUDITED = { user: 'system:serviceaccount:default:doctor', namespace: 'dry-run' };
const auditRules = [
  { level: 'Metadata', users: [AUDITED.user] },
  { level: 'Metadata', namespaces: [AUDITED.namespace] },
];

/** As it was when it started, with the tests' custom kinds. No other file uses it until this one ends. */
export async function sharedCluster() {
  const [{ kubernetes }, pool] = [inject('tools'), inject('pool')];
  const folder = join(pool, `worker-${process.env.VITEST_POOL_ID}`);
  const state = join(folder, 'state.json');
  if (!existsSync(state)) {
    mkdirSync(folder);
    // These outlive the file that starts them. The global set-up ends them.
    const start = (command, args, { env }) => {
      const child = spawn(command, args, { stdio: 'ignore', env: { ...process.env, ...env } });
      appendFileSync(join(pool, 'pids'), `${child.pid}\n`);
      child.unref();
      return { child, stderr: '' };
    };
    const started = await startControlPlane(kubernetes, { folder, start, auditRules });
    writeFileSync(state, JSON.stringify({ address: started.address, saved: await checkpoint(started) }));
  }
  const { address, saved } = JSON.parse(readFileSync(state, 'utf8'));
  const cluster = connectTo(kubernetes, address);
  await rollBack(cluster, saved);
  truncateSync(cluster.auditLog);
  return cluster;
}
