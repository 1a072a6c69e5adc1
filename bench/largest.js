import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { largestReviews } from '../test/support/largest-reviews.js';
import { ROOT, scratchFile } from '../test/support/processes.js';
import { startPatchguard } from './contenders.js';
import { loadClient, peakMiB } from './measure.js';

const AT_ONCE = 16;
const WAVES = 3;

/** It only has to load the client: no Event gets anywhere. */
const kubeconfig = () =>
  scratchFile(
    'kubeconfig',
    JSON.stringify({
      clusters: [{ name: 'none', cluster: { server: 'https://127.0.0.1:1' } }],
      users: [{ name: 'none', user: {} }],
      contexts: [{ name: 'none', context: { cluster: 'none', user: 'none' } }],
      'current-context': 'none',
    }),
  );

/** Peak memory with sixteen of the largest reviews at once, with the chart's own Node options. */
export async function largest() {
  const { resources } = parse(readFileSync(join(ROOT, 'deploy/chart/values.yaml'), 'utf8'));
  const rows = [];
  for (const [content, review] of Object.entries(largestReviews())) {
    const guard = await startPatchguard({ mode: 'repair', args: ['--kubeconfig', kubeconfig()] });
    const call = { stage: 'mutate', body: Buffer.from(JSON.stringify(review)) };
    const send = loadClient({ ...guard, pathOf: (stage) => `/${stage}?timeout=30s` }, AT_ONCE);
    const start = performance.now();
    await send([call]);
    const alone = performance.now() - start;
    let judged = 0;
    for (let wave = 0; wave < WAVES; wave++) judged += (await send(Array(AT_ONCE).fill(call)))[200] ?? 0;
    rows.push({
      content,
      'body MiB': (call.body.length / 2 ** 20).toFixed(1),
      'ms alone': Math.round(alone),
      judged: `${judged} of ${WAVES * AT_ONCE}`,
      'peak MiB': peakMiB(guard.child.pid),
      limit: resources.limits.memory,
    });
    await guard.stop('SIGKILL');
  }
  return rows;
}
