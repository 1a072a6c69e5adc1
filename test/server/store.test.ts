import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { startGuard } from '../support/guard-process.js';
import { clobber } from '../support/objects.js';
import { jsonLines, scratchFile } from '../support/processes.js';

test('no review waits for a store that never answers, and shutdown says how many findings it leaves', async () => {
  const hanging = [];
  const api = createServer((request, response) => {
    if (!request.url.includes('/findings')) response.writeHead(404).end('{}');
    else if (request.method === 'POST') hanging.push(response);
    else if (!request.url.includes('watch=true')) response.end('{"items":[]}');
  }).listen(0, '127.0.0.1');
  await once(api, 'listening');
  onTestFinished(() => api.close().closeAllConnections());
  const kubeconfig = JSON.stringify({
    clusters: [
      { name: 'a', cluster: { server: `http://127.0.0.1:${api.address().port}`, 'insecure-skip-tls-verify': true } },
    ],
    users: [{ name: 'a', user: {} }],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
  });
  const args = ['--kubeconfig', scratchFile('kubeconfig', kubeconfig), '--context=a', '--store=a'];
  const guard = await startGuard({ mode: 'enforce', args });

  const isAllowed = async (at) =>
    (await guard.review('validate', clobber({ name: `w-${at}`, uid: `w-${at}` }))).allowed;
  expect(await isAllowed(0)).toBe(false);
  await expect.poll(() => hanging.length).toBeGreaterThan(0);
  for (let at = 1; at <= 200; at++) expect(await isAllowed(at)).toBe(false);
  // Every review has its answer, and no write has been either finished or given up on.
  const settled = ['writes', 'dropped'].map((name) => guard.metric(`patchguard_store_${name}_total`));
  expect(await Promise.all(settled)).toEqual([0, 0]);
  expect(await guard.stop('SIGINT')).toBe(0);
  expect(jsonLines(guard.stderr).at(-1)).toMatchObject({
    msg: 'findings were not stored before shutdown',
    findings: 201,
  });
});
