import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findChromium, findHelm, findKubernetes, HOW_TO_GET_KUBERNETES, onPath } from './tools.js';

const NEEDS = {
  kubernetes: ['the tests on a real API server (test/cluster and test/e2e)', HOW_TO_GET_KUBERNETES],
  helm: ['the chart and install tests', 'put helm on PATH, or install micromamba, mamba or conda'],
  promtool: ['the alert rule test', 'put promtool, which comes with Prometheus, on PATH'],
  prometheus: ['the alerts and the dashboard on a real Prometheus', 'put prometheus on PATH'],
  chromium: ['the HTML report tests', 'put chromium on PATH, or name a browser in CHROMIUM'],
};

function endSharedClusters(pool) {
  const file = join(pool, 'pids');
  for (const pid of existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []) {
    try {
      process.kill(Number(pid), 'SIGKILL');
    } catch {
      // Ctrl-C has reached it first.
    }
  }
  rmSync(pool, { recursive: true, force: true, maxRetries: 10 });
}

export default function setup({ provide }) {
  const tools = {
    kubernetes: findKubernetes(),
    helm: findHelm(),
    promtool: onPath('promtool'),
    prometheus: onPath('prometheus'),
    chromium: findChromium(),
  };
  provide('tools', tools);
  const missing = Object.entries(NEEDS).filter(([name]) => !tools[name]);
  const report = missing.map(([, [tests, remedy]]) => `Skipped ${tests}: ${remedy}.`).join('\n');
  if (report && process.env.CI === 'true') throw new Error(`With CI=true no test may be skipped.\n${report}`);
  const pool = mkdtempSync(join(tmpdir(), 'patchguard-'));
  provide('pool', pool);
  // From Node 22 on, this spares each run of the program most of its compiling.
  process.env.NODE_COMPILE_CACHE = join(pool, 'compiled');
  process.once('exit', () => endSharedClusters(pool));
  return () => report && console.error(`\n${report}`);
}
