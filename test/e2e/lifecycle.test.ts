import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { issue } from '../../src/io/certificates/issue.js';
import { clientCertificate } from '../support/client-certificate.js';
import { startGuard, startServe } from '../support/guard-process.js';
import { httpsClient } from '../support/https.js';
import { clobber } from '../support/objects.js';
import { jsonLines, scratchFile, scratchFolder } from '../support/processes.js';

const callWith = (guard, tls) => httpsClient(guard.port, tls)('POST', '/validate', clobber());

test("a policy follows a ConfigMap's symlink swap, and a broken one leaves the last good one", async () => {
  const volume = scratchFolder();
  let version = 0;
  function publish(policy) {
    mkdirSync(join(volume, `..${++version}`));
    writeFileSync(join(volume, `..${version}/policy.yaml`), policy);
    symlinkSync(`..${version}`, join(volume, '..next'));
    renameSync(join(volume, '..next'), join(volume, '..data'));
  }
  publish('rules: { spec-clobber: log }');
  symlinkSync('..data/policy.yaml', join(volume, 'policy.yaml'));
  const guard = await startGuard({ mode: 'enforce', args: ['--policy', join(volume, 'policy.yaml')] });
  const allowed = async () => (await guard.review('validate', clobber())).allowed;
  expect(await allowed()).toBe(true);

  publish('rules: { spec-clobber: deny }');
  await expect.poll(allowed).toBe(false);

  publish('rules: { spec-clobber: lgo }');
  await expect.poll(() => guard.stderr).toMatch(/policy\.yaml:1: .*did you mean \\"log\\".*the last good policy stays/);
  expect([await allowed(), await guard.metric('patchguard_policy_file_valid')]).toEqual([false, 0]);

  publish('rules: { spec-clobber: log }');
  await expect.poll(() => guard.metric('patchguard_policy_file_valid')).toBe(1);
});

test('certificate files are reloaded, and a broken pair leaves the last good one', async () => {
  const guard = await startGuard();
  const next = await issue(['127.0.0.1'], Date.UTC(2026, 0), 20 * 365 * 86_400);
  writeFileSync(join(guard.certDir, 'tls.crt'), next.cert);
  await expect.poll(() => guard.stderr).toContain('tls.key does not belong to tls.crt');
  expect((await callWith(guard, { ca: guard.ca })).code).toBe(200);

  writeFileSync(join(guard.certDir, 'tls.key'), next.key);
  await expect
    .poll(() => guard.metric('patchguard_certificate_expiry_timestamp_seconds'))
    .toBe(Date.UTC(2026, 0) / 1000 + 20 * 365 * 86_400);
  expect((await callWith(guard, { ca: next.ca })).code).toBe(200);
});

test('its own expired certificates are made anew at start-up, and good ones are kept', async () => {
  const certDir = scratchFolder();
  const expired = await issue(['127.0.0.1'], Date.now() - 100_000, 12);
  writeFileSync(join(certDir, 'tls.crt'), expired.cert);
  writeFileSync(join(certDir, 'tls.key'), expired.key);
  const first = await startGuard({ certDir });
  expect((await callWith(await startGuard({ certDir }), { ca: first.ca })).code).toBe(200);
});

test('--client-ca answers only holders of a certificate from that CA, and counts the others', async () => {
  const [trusted, stranger] = [await clientCertificate(), await clientCertificate()];
  const guard = await startGuard({ args: ['--client-ca', trusted.caFile] });
  await expect(callWith(guard, { ca: guard.ca })).rejects.toThrow();
  await expect(callWith(guard, { ca: guard.ca, ...stranger.pair })).rejects.toThrow();
  await expect.poll(() => guard.metric('patchguard_refused_handshakes_total')).toBe(2);
  expect(guard.findings()).toEqual([]);
  expect((await callWith(guard, { ca: guard.ca, ...trusted.pair })).code).toBe(200);

  copyFileSync(stranger.caFile, trusted.caFile);
  await expect.poll(async () => (await callWith(guard, { ca: guard.ca, ...stranger.pair })).code).toBe(200);
});

test('on SIGTERM it turns unready, answers and closes connections, flushes findings and exits 0', async () => {
  const auditLog = join(scratchFolder(), 'findings.jsonl');
  const guard = await startGuard({ args: ['--shutdown-delay', '3', '--audit-log', auditLog] });
  await callWith(guard, { ca: guard.ca }); // leaves an idle connection behind
  const ended = guard.stop();
  await expect.poll(async () => (await guard.probe('/readyz')).status).toBe(503);
  const late = await guard.call('POST', '/validate', clobber({ name: 'late', uid: 'late' }));
  expect([late.code, late.headers.connection, await ended]).toEqual([200, 'close', 0]);
  expect(jsonLines(readFileSync(auditLog, 'utf8')).map(({ object }) => object.name)).toEqual(['lab', 'late']);
  expect(guard.findings()).toHaveLength(2);
});

test.skipIf(!existsSync('/dev/full'))('the audit log takes findings again once its disk has room', async () => {
  const auditLog = join(scratchFolder(), 'findings.jsonl');
  symlinkSync('/dev/full', auditLog);
  const guard = await startGuard({ args: ['--audit-log', auditLog] });
  await guard.review('validate', clobber({ uid: 'lost' }));
  await expect.poll(() => guard.metric('patchguard_findings_dropped_total', 'file')).toBe(1);
  rmSync(auditLog);
  await guard.review('validate', clobber({ uid: 'kept' }));
  await expect.poll(() => readFileSync(auditLog, 'utf8')).toMatch(/^\{"schema".*"uid":"kept".*\n$/);
});

test('the audit log can be rotated by renaming it', async () => {
  const auditLog = join(scratchFolder(), 'findings.jsonl');
  const guard = await startGuard({ args: ['--audit-log', auditLog] });
  for (const uid of ['first', 'second']) {
    await guard.review('validate', clobber({ uid }));
    await expect.poll(() => jsonLines(readFileSync(auditLog, 'utf8'))).toMatchObject([{ object: { uid } }]);
    renameSync(auditLog, `${auditLog}.${uid}`);
  }
});

test('half a line that an earlier process left does not spoil the next finding', async () => {
  const auditLog = join(scratchFolder(), 'findings.jsonl');
  writeFileSync(auditLog, '{"schema":"patchg');
  await (await startGuard({ args: ['--audit-log', auditLog] })).review('validate', clobber());
  await expect.poll(() => JSON.parse(readFileSync(auditLog, 'utf8').split('\n')[1]).rule).toBe('spec-clobber');
});

test('a reader that stops reading standard output costs findings, not answers or the shutdown', async () => {
  const guard = await startGuard({ mode: 'enforce', policy: 'unmask: [{ paths: [spec] }]' });
  guard.child.stdout.pause();
  for (let turn = 0; turn < 60; turn++) {
    const review = clobber({ uid: `uid-${turn}` });
    review.request.oldObject.spec.network.vpc = Array(100).fill('a word '.repeat(140));
    expect((await guard.review('validate', review)).allowed).toBe(false);
  }
  expect(await guard.metric('patchguard_findings_dropped_total', 'stdout')).toBeGreaterThan(0);
  guard.child.kill();
  await expect.poll(() => guard.child.exitCode).toBe(0);
});

test.each(['', 'null\n', '# mode: enforce\n', 'mode:\n'])(
  'a policy file that becomes %j leaves enforcement on',
  async (text) => {
    const file = scratchFile('policy.yaml', 'mode: enforce\n');
    const guard = await startServe(['serve', '--policy', file, '--cert-dir', scratchFolder()]);
    writeFileSync(file, text);
    await expect.poll(() => guard.metric('patchguard_policy_file_valid')).toBe(0);
    await expect.poll(() => guard.stderr).toMatch(/"level":"error".*to stop blocking, write mode: dry-run/);
    writeFileSync(file, 'mode: dry-run\n');
    await expect.poll(() => guard.stderr).toMatch(/"level":"warn".*"mode":"dry-run"/);
    expect(guard.stderr.match(/policy loaded/g)).toHaveLength(2);
  },
);
