// Follows the Dockerfile with a folder for each stage, and starts the result as a Pod would. It needs Node 24 and no Docker.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startGuard } from '../test/support/guard-process.js';
import { ROOT, scratchFolder } from '../test/support/processes.js';

const linesOf = (file) =>
  readFileSync(join(ROOT, file), 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

/** The build context. .dockerignore leaves out everything, and then names what stays. */
const context = scratchFolder();
for (const line of linesOf('.dockerignore').filter((each) => each.startsWith('!')))
  cpSync(join(ROOT, line.slice(1)), join(context, line.slice(1)), { recursive: true });

const stages = new Map();
let stage;
const STEPS = {
  FROM(words) {
    stage = { root: scratchFolder(), env: {} };
    stages.set(words.at(-1), stage);
  },
  WORKDIR([path]) {
    stage.cwd = join(stage.root, path);
    mkdirSync(stage.cwd, { recursive: true });
  },
  COPY(words) {
    const from = words.find((word) => word.startsWith('--from='))?.slice('--from='.length);
    const sources = words.filter((word) => !word.startsWith('--'));
    const target = sources.pop();
    for (const source of sources) {
      const to = join(stage.cwd, target, target.endsWith('/') ? source : '');
      cpSync(join(from ? stages.get(from).root : context, source), to, { recursive: true, verbatimSymlinks: true });
    }
  },
  RUN: (words) =>
    execFileSync('sh', ['-c', words.join(' ')], { cwd: stage.cwd, stdio: ['ignore', 'ignore', 'inherit'] }),
  ENV: (words) => Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split(/=(.*)/s, 2)))),
  USER: ([user]) => Object.assign(stage, { ids: user.split(':').map(Number) }),
  ENTRYPOINT: (words) => Object.assign(stage, { entrypoint: JSON.parse(words.join(' ')) }),
};
for (const line of linesOf('Dockerfile')) {
  const [step, ...words] = line.split(' ');
  if (['ARG', 'EXPOSE', 'CMD'].includes(step)) continue;
  assert.ok(STEPS[step], `this check cannot follow ${step}`);
  STEPS[step](words);
}

const { root, cwd, env, ids, entrypoint } = stage;
const [uid, gid] = ids;
assert.ok(uid > 0, 'the kubelet verifies runAsNonRoot only by a number');
const native = readdirSync(cwd, { recursive: true }).filter((file) => file.endsWith('.node'));
assert.deepEqual(native, [], 'one build serves both architectures only while it holds no native code');

// What a Secret's volume would bring.
const certDir = join(root, 'tls');
const { issue } = await import(pathToFileURL(join(cwd, 'dist/io/certificates/issue.js')));
const { ca, cert, key } = await issue(['localhost', '127.0.0.1'], Date.now(), 3600);
mkdirSync(certDir);
for (const [name, pem] of Object.entries({ 'ca.crt': ca, 'tls.crt': cert, 'tls.key': key }))
  writeFileSync(join(certDir, name), pem);
chmodSync(root, 0o755);

// From inside, since that user may have no right to the folder that holds Node.
const becomeUser = `process.setgroups([]);process.setgid(${gid});process.setuid(${uid})`;
const guard = await startGuard({
  mode: 'enforce',
  // Node's permission model refuses every write to a file, in /tmp too.
  nodeArgs: [
    '--permission',
    '--allow-fs-read=*',
    ...(process.getuid() === 0 ? [`--import=data:text/javascript,${becomeUser}`] : []),
  ],
  cli: join(root, entrypoint[1]),
  certDir,
  cwd,
  env: { ...env, HOME: '/nonexistent' },
});
const { status } = await guard.review('mutate', readFileSync(join(ROOT, 'examples/replaced-spec.review.json')));
assert.match(status.message, /removes spec\.identityRef/);
assert.equal(await guard.stop(), 0);
assert.doesNotMatch(guard.stderr, /"level":"error"/);
// A replica loads the client only in a cluster, so the start above did not.
await import(pathToFileURL(join(cwd, 'dist/io/kube/kubeconfig.js')));
console.log("The Dockerfile's steps give a program that denies a write, with no root and nothing writable.");
