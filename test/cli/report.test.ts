import { expect, test } from 'vitest';
import { Rankings } from '../../src/engine/cases/rankings.js';
import { clobber } from '../support/objects.js';
import { jsonLines, scratchFile } from '../support/processes.js';
import { asLines, sampleFindings } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const findings = sampleFindings();
const report = (contents, ...args) =>
  patchguard(['report', ...contents.map((content) => scratchFile('log', content)), ...args]);
// Commands name the file, which differs from run to run.
const asJson = async (...contents) =>
  JSON.parse((await report(contents, '--output=json')).stdout, (key, value) =>
    ['restore', 'commands'].includes(key) ? undefined : value,
  );

test('ranks controllers, with their rules, worst objects and paths, denials and fixes', async () => {
  expect(await asJson(asLines(findings))).toMatchObject({
    findings: 49,
    wouldDeny: 3,
    controllers: [
      {
        user: 'system:serviceaccount:kamaji:controller',
        rules: [
          {
            rule: 'spec-clobber',
            count: 3,
            wouldDeny: 3,
            fix: expect.stringContaining('Patch the fields that you own'),
          },
        ],
        objects: [
          { name: 'Widget default/lab-0', count: 2 },
          { name: 'Widget default/lab-1', count: 1 },
        ],
        paths: [{ name: 'spec.network', count: 3 }],
      },
      { user: 'system:serviceaccount:addons:prober', warning: 4 },
      { user: 'system:serviceaccount:metal:host-operator', warning: 2, info: 40 },
    ],
  });
});

test('merges the kubectl logs of two replicas, with prefixes, timestamps and other lines', async () => {
  const noise =
    '{"level":"info","msg":"ready"}\nI0101 10:00:00 main.go:1] saw {"a": 1} here\n(node:1) Warning: something\n';
  const logged = (prefix, some) => (noise + asLines(some)).replace(/^(?=.)/gm, prefix);
  const merged = await asJson(
    logged('[pod/patchguard-a/patchguard] 2026-01-01T10:00:00.123456789Z ', findings.slice(0, 30)),
    `\ufeff${logged('2026-01-01T11:00:00.1+01:00 ', findings.slice(20)).replaceAll('\n', '\r\n')}`,
  );
  expect(merged).toEqual({ ...(await asJson(asLines(findings))), duplicates: 10 });
});

test('reads pretty-printed findings', async () => {
  expect(await asJson(findings.map((finding) => JSON.stringify(finding, undefined, 2)).join('\n'))).toEqual(
    await asJson(asLines(findings)),
  );
});

test('reads a finding that has only the first keys of patchguard/v1, and one with keys from later', async () => {
  const { wouldDeny, ...first } = findings[0];
  const later = { ...first, id: 'later', rule: 'new-rule', severity: 'info', newKey: 1 };
  expect(await asJson(asLines([first, later]))).toMatchObject({ findings: 2, wouldDeny: 1, unreadable: 0 });
});

test('reads times with a space and a bare offset', async () => {
  expect((await asJson(asLines([{ ...findings[0], time: '2026-01-01 11:00:00+0100' }]))).from).toBe(
    '2026-01-01T10:00:00.000Z',
  );
});

test('reports cut-off and wrong findings by line, and counts the rest', async () => {
  const [a, b, c] = findings.map((finding) => JSON.stringify(finding));
  const lines = [
    a.slice(40),
    b,
    c.slice(0, 80),
    JSON.stringify({ ...findings[3], severity: 'grave' }),
    c.replace('/v1', '/v9'),
    c,
  ];
  const { code, stdout, stderr } = await report([lines.join('\n')], '--output=json');
  expect([code, JSON.parse(stdout)]).toMatchObject([2, { findings: 2, unreadable: 4 }]);
  expect(stderr).toMatch(
    /log:1: not valid JSON.*log:3: not valid JSON.*log:4: .* severity.*log:5: .*reads only patchguard\/v1/s,
  );
});

test('a log with no findings is a clean report, and a recording is the wrong file', async () => {
  expect(await report(['{"level":"info","msg":"ready"}\n'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No findings.'),
  });
  expect(await report([asLines([clobber()])])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('`patchguard replay` takes'),
  });
});

test('names stay text in the terminal and in Markdown', async () => {
  const log = asLines([{ ...findings[0], user: '<b>|[x](https://a.example)\u001b[2J\n@team' }]);
  expect((await report([log])).stdout).toContain('<b>|[x](https://a.example)\\u001b[2J\\u000a@team');
  expect((await report([log], '--output=markdown')).stdout).toContain(
    '| &#60;b&#62;\\|\\[x\\](https:\\//a.example)\\\\u001b\\[2J\\\\u000a&#64;team | 0 | 0 | 1 |',
  );
});

test('lists controllers with only info in one line each, after the open cases', async () => {
  const routine = findings.filter(({ severity }) => severity === 'info').map((each) => ({ ...each, user: 'quiet' }));
  const { stdout } = await report([asLines([findings[0], ...routine])]);
  expect(stdout).toMatch(/Cases\n\n {2}\w{10} open: .*Only info\n\n {2}quiet: stale-write in 40 writes\n/s);
  expect(stdout.match(/quiet/g)).toHaveLength(1);
});

test('rankings stay bounded and keep the worst', () => {
  const rankings = new Rankings();
  for (let index = 0; index < 120_000; index++) rankings.add('owner', index % 100 ? `rare-${index}` : 'common', false);
  expect([rankings.worst('owner')[0], rankings.approximate]).toEqual([
    { name: 'common', count: 1200, errors: 0 },
    true,
  ]);
  expect(rankings.worst('owner', 200_000).length).toBeLessThanOrEqual(50_000);
});

test('restore shows the recorded patch where there is no cluster, and names an unknown id', async () => {
  const [file, options] = [scratchFile('log', asLines(findings)), { env: { KUBECONFIG: '', HOME: '/nonexistent' } }];
  const shown = await patchguard(['restore', file, '--id', findings[0].id], options);
  expect(jsonLines(shown.stdout.replaceAll('\n', ''))).toEqual([
    [{ op: 'add', path: '/spec/network', value: { vpc: 'main' } }],
  ]);
  expect(await patchguard(['restore', file, '--id', findings[0].id, '--apply'], options)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--kubeconfig'),
  });
  expect(await patchguard(['restore', file, '--id', 'abc'], options)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no finding with the id abc'),
  });
});
