import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startGuard } from '../support/guard-process.js';
import { reviewOf, stored, withVersion, writeOf } from '../support/objects.js';
import { jsonLines, scratchFile } from '../support/processes.js';

async function logsOf(policy?) {
  const auditLog = scratchFile('findings.jsonl', '');
  const guard = await startGuard({ policy, args: ['--audit-log', auditLog] });
  const object = stored({ spec: { size: 1 } });
  const conflict = (copy) => guard.review('mutate', reviewOf(withVersion(object, copy + 1), withVersion(object, copy)));
  for (const copy of [10, 20, 30, 30, 30]) await conflict(copy);
  await guard.stop();
  const conflicts = (findings) =>
    findings
      .filter(({ rule }) => rule === 'stale-write')
      .map(({ reason, count, repeats }) => (repeats ? `${repeats} more` : `${reason} ${count ?? 1}`));
  return { stdout: conflicts(guard.findings()), file: conflicts(jsonLines(readFileSync(auditLog, 'utf8'))) };
}
const EACH = ['unknown 1', 'unknown 1', 'unknown 1', 'same-copy 1', '1 more'];

test('standard output sums up conflicts that resolve and names one that is stuck; the audit log lists all', async () => {
  expect(await logsOf()).toEqual({ stdout: ['unknown 1', 'same-copy 1', 'summed-up 3'], file: EACH });
});

test('a policy that asks for stale-write gets each', async () => {
  expect((await logsOf('rules: { stale-write: log }')).stdout).toEqual(EACH);
});

test('standard output sums up expected losses past the first twenty, and never a warning', async () => {
  const auditLog = scratchFile('findings.jsonl', '');
  const guard = await startGuard({ args: ['--audit-log', auditLog] });
  for (let at = 0; at < 50; at++) {
    const object = stored({ metadata: { uid: `uid-${at}` }, spec: { size: 1, zone: 'a', net: { vpc: 'a' } } });
    for (const key of ['zone', 'net'])
      await guard.review(
        'validate',
        writeOf(object, ({ spec }) => delete spec[key]),
      );
  }
  await guard.stop();
  const counts = (findings) =>
    ['info', 'warning'].map((level) => findings.filter(({ severity }) => severity === level).length);
  expect([counts(guard.findings()), counts(jsonLines(readFileSync(auditLog, 'utf8')))]).toEqual([
    [21, 50],
    [50, 50],
  ]);
  expect(guard.findings().at(-1)).toMatchObject({ reason: 'summed-up', count: 30 });
});
