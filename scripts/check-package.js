// Installs the package outside the checkout, from `npm pack` and from this repository's git URL, and tries it.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startGuard } from '../test/support/guard-process.js';
import { ROOT, scratchFolder } from '../test/support/processes.js';

const CONSUMER = `import { createGuard, type Finding } from 'patchguard';
const object = { apiVersion: 'v1', kind: 'Thing', metadata: { name: 'a' } };
const findings: readonly Finding[] = createGuard().check({ ...object, spec: { a: { b: 1 } } }, object).findings;
console.log(findings[0]?.rule);
`;

const exec = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
const packed = scratchFolder();
const tarball = exec(ROOT, 'npm', 'pack', '--silent', '--pack-destination', packed).trim().split('\n').at(-1);

for (const source of [join(packed, tarball), `git+${pathToFileURL(ROOT)}`]) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  exec(cwd, 'npm', 'install', source);
  const installed = join(cwd, 'node_modules/patchguard');

  const guard = await startGuard({ mode: 'enforce', cwd, cli: join(cwd, 'node_modules/.bin/patchguard') });
  const { status } = await guard.review('mutate', readFileSync(join(installed, 'examples/replaced-spec.review.json')));
  assert.match(status.message, /removes spec\.identityRef/);
  assert.equal(await guard.stop(), 0);
  assert.equal(JSON.parse(readFileSync(join(installed, 'dist/policy.schema.json'), 'utf8')).title, 'patchguard policy');

  assert.match(exec(cwd, join(cwd, 'node_modules/.bin/kubectl-patchguard'), 'findings', '--help'), /--since/);

  // The wrapper is a program of its own, which the package must bring along.
  const asEnvtest = ['test', '--', 'sh', '-c', '"$TEST_ASSET_ETCD" wrapped'];
  const env = { ...process.env, TEST_ASSET_ETCD: '/bin/echo', TEST_ASSET_KUBE_APISERVER: '/bin/echo' };
  const { status: code, stdout } = spawnSync(join(cwd, 'node_modules/.bin/patchguard'), asEnvtest, {
    cwd,
    env,
    encoding: 'utf8',
  });
  assert.deepEqual([code, stdout], [2, 'wrapped\n']);

  writeFileSync(join(cwd, 'consumer.ts'), CONSUMER);
  exec(cwd, join(ROOT, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'consumer.ts');
  assert.equal(exec(cwd, process.execPath, 'consumer.js'), 'spec-clobber\n');
  console.log(`The package works when installed from ${source.startsWith('git+') ? 'a git URL' : 'a tarball'}.`);
}
