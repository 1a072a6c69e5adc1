import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { startGuard, startServe } from '../support/guard-process.js';
import { clobber } from '../support/objects.js';
import { jsonLines, ROOT, scratchFile, scratchFolder } from '../support/processes.js';
import { patchguard } from '../support/warm-cli.js';

const example = readFileSync(join(ROOT, 'examples/replaced-spec.review.json'));

describe('a running server', () => {
  let guard;
  beforeAll(async () => {
    guard = await startGuard({ mode: 'enforce' });
  });

  test('denies the example, and writes its finding once to standard output and to the audit log', async () => {
    const auditLog = join(scratchFolder(), 'findings.jsonl');
    const guard = await startGuard({ mode: 'enforce', args: ['--audit-log', auditLog] });
    for (const stage of ['mutate', 'validate']) {
      expect(await guard.review(stage, example)).toMatchObject({
        uid: JSON.parse(example).request.uid,
        allowed: false,
        status: { code: 403, message: expect.stringMatching(/^spec-clobber: .* removes spec.identityRef/) },
      });
    }
    await expect
      .poll(() => guard.findings())
      .toMatchObject([{ schema: 'patchguard/v1', reason: 'protected', stage: 'mutate' }]);
    await expect.poll(() => jsonLines(readFileSync(auditLog, 'utf8'))).toEqual(guard.findings());
  });

  test.each(['CREATE', 'DELETE', 'CONNECT'])('lets %s pass', async (operation) => {
    const review = clobber();
    Object.assign(review.request, { operation, oldObject: null });
    expect(await guard.review('validate', review)).toEqual({ uid: 'request-1', allowed: true });
  });

  test.each([
    ['', 'the body is empty'],
    ['{"password": hunter2}', 'the body is not JSON'],
    ['{"kind": "Adm', 'the body is not JSON'],
    [Buffer.from([0xff, 0xfe, 0x7b, 0]), 'the body is not UTF-8 text'],
    ['[]', 'it must be a JSON object'],
    [{ apiVersion: 'v1', kind: 'Pod' }, 'kind must be AdmissionReview'],
    [{ ...clobber(), apiVersion: 'admission.k8s.io/v1beta1' }, 'apiVersion must be admission.k8s.io/v1'],
    [{ ...clobber(), request: { operation: 'UPDATE' } }, 'request.uid must be a string'],
    [
      { ...clobber(), request: { ...clobber().request, oldObject: null } },
      'request.oldObject of an UPDATE must be an object',
    ],
  ])('answers bad body %# with a 400 that says why, and quotes nothing', async (body, why) => {
    const response = await guard.call('POST', '/validate', body);
    expect([response.code, response.body.message]).toEqual([400, expect.stringContaining(why)]);
    expect(response.raw).not.toContain('hunter2');
    expect((await guard.probe('/healthz')).status).toBe(200);
  });

  test('keeps control characters in names out of its messages', async () => {
    const { status } = await guard.review('validate', clobber({}, { user: 'eve\n\u001b[2J\u202e' }));
    expect(status.message).toContain('eve\\u000a\\u001b[2J\\u202e removes');
  });

  test('keeps idle connections for longer than the API server does', async () => {
    expect((await guard.call('POST', '/validate', clobber())).headers['keep-alive']).toBe('timeout=120');
  });
});

describe('start-up', () => {
  test('with no flags makes certs/, runs dry, and leaves a stray kubeconfig alone', async () => {
    const cwd = scratchFolder();
    const guard = await startServe(['serve'], { cwd, env: { KUBECONFIG: scratchFile('config', 'not: [yaml') } });
    expect(jsonLines(guard.stderr)).toMatchObject([
      { mode: 'dry-run' },
      { msg: 'certificate loaded' },
      { events: false },
    ]);
    expect(existsSync(join(cwd, 'certs/ca.crt'))).toBe(true);
    expect(statSync(join(cwd, 'certs/tls.key')).mode & 0o077).toBe(0);
  });

  test.each([
    ['false', 'repair'],
    ['true', 'dry-run'],
  ])('reads flags from the environment: PATCHGUARD_DRY_RUN=%s', async (dryRun, mode) => {
    const env = { PATCHGUARD_MODE: 'repair', PATCHGUARD_DRY_RUN: dryRun, PATCHGUARD_CERT_DIR: scratchFolder() };
    expect(jsonLines((await startServe(['serve'], { env })).stderr)[0].mode).toBe(mode);
  });

  const serveWith = (...args) =>
    patchguard(['serve', '--port=0', '--metrics-port=0', '--cert-dir', scratchFolder(), ...args]);

  test.each([
    [() => ['--policy', scratchFile('p.yaml', '\nmode: enforse')], /p\.yaml:2: mode: .* did you mean "enforce"/],
    [() => ['--policy', join(scratchFolder(), 'none.yaml')], /cannot read .*none\.yaml: ENOENT/],
    [() => ['--audit-log', join(scratchFolder(), 'no/folder')], /cannot open the audit log: ENOENT/],
    [() => ['--port', 'tcp://10.0.0.1:443'], /enableServiceLinks: false/],
    [
      () => ['--kubeconfig', scratchFile('config', 'token: [hunter2')],
      /patchguard: cannot read the kubeconfig \S+config: (?!.*hunter2)[^\n]*\n$/,
    ],
    [() => ['--cert-secret', 'tls', '--service', 'a/b'], /--cert-secret needs a cluster/],
    [() => ['--client-ca', scratchFile('ca.crt', 'nothing')], /holds no PEM certificate/],
  ])('stops with exit code 2 and the cause, case %#', async (args, message) => {
    expect(await serveWith(...args())).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });

  test('names a port that is taken', async () => {
    expect((await serveWith(`--port=${(await startGuard()).port}`)).stderr).toMatch(
      /EADDRINUSE.*choose another --host or --port/,
    );
  });

  test('never overwrites half of a pair', async () => {
    const key = join(scratchFolder(), 'tls.key');
    writeFileSync(key, 'mine');
    expect((await serveWith('--cert-dir', join(key, '..'))).stderr).toMatch(
      /cannot read the certificate pair: .*tls\.crt/,
    );
    expect(readFileSync(key, 'utf8')).toBe('mine');
  });
});
