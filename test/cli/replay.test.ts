import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { clobber, reviewOf, stored, timeAt, withVersion, writeOf } from '../support/objects.js';
import { jsonLines, scratchFile } from '../support/processes.js';
import { asLines, sampleFindings } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const replay = (contents, ...args) =>
  patchguard(['replay', ...contents.map((content) => scratchFile('calls', content)), '--output=jsonl', ...args]);
const names = ({ stdout }) => jsonLines(stdout).map(({ object }) => object.name);
const reviews = ['a', 'b', 'c'].map((name) => clobber({ name, uid: name }));
const recorded = reviews.flatMap((review, second) =>
  ['mutate', 'validate'].map((stage) => ({ stage, at: timeAt(second), review })),
);

test.each([
  ['the line format', asLines(recorded)],
  ['gzip', gzipSync(asLines(recorded))],
  ['bare reviews', asLines(reviews)],
  [
    'a byte order mark, CRLF, comments and blank lines',
    `\ufeff# today\r\n\r\n${asLines(reviews).replaceAll('\n', '\r\n\r\n')}`,
  ],
  ['pretty-printed reviews', reviews.map((review) => JSON.stringify(review, undefined, 2)).join('\n')],
  ['a pretty-printed array', JSON.stringify(recorded, undefined, 2)],
  ['an array on one line', JSON.stringify(reviews)],
  ['YAML', reviews.map((review) => `---\n${stringify(review)}`).join('')],
])('reads %s', async (_name, content) => {
  const result = await replay([content]);
  expect([result.code, names(result)]).toEqual([1, ['a', 'b', 'c']]);
});

test('previews a mode and a policy, at the recorded times', async () => {
  const policy = scratchFile('policy.yaml', '{ allow: [{ names: [a, b] }], protect: [{ paths: [spec.network] }] }');
  const { stdout } = await patchguard(['replay', '-', '--output=jsonl', '--mode=repair', '--policy', policy], {
    input: asLines(recorded),
  });
  expect(jsonLines(stdout)).toMatchObject([{ action: 'repaired', time: '2026-01-01T10:00:02.000Z' }]);
});

test('measures rates by the recorded times, across files', async () => {
  const object = stored({ spec: { size: 1 } });
  const conflicts = (seconds) =>
    asLines(
      seconds.map((second) => ({
        stage: 'mutate',
        at: timeAt(second),
        review: reviewOf(withVersion(object, 99), object),
      })),
    );
  const bursts = async (...files) =>
    jsonLines((await replay(files.map(conflicts))).stdout).filter(({ rule }) => rule === 'conflict-burst');
  expect(await bursts([0, 60, 120, 180, 240])).toEqual([]);
  expect(await bursts([0, 2, 4, 500], [1, 3, 600])).toMatchObject([{ count: 5, seconds: 4 }]);
});

test('reports each broken line with its number, and reads the rest', async () => {
  const [a, b, c] = reviews.map((review) => JSON.stringify(review));
  const lines = [
    a.slice(0, 200),
    a,
    b.slice(300),
    '{"stage":"mutate","at":"noon","review":{}}',
    '['.repeat(300) + ']'.repeat(300),
    b,
    `"${'x'.repeat(33 * 2 ** 20)}"`,
    c,
    c.slice(0, 99),
  ];
  const result = await replay([lines.join('\n')]);
  expect(names(result)).toEqual(['a', 'b', 'c']);
  expect(result.stderr.match(/calls:\d+/g)).toEqual([1, 3, 4, 5, 7, 9].map((line) => `calls:${line}`));
  expect(result.stderr).toMatch(/at must be a time.*nests deeper than the limit of 256.*over the limit of 32 MiB/s);
});

test('keeps what it read of a cut-off gzip file', async () => {
  const result = await replay([gzipSync(asLines(recorded)).subarray(0, -12)]);
  expect([names(result), result.stderr]).toEqual([
    ['a', 'b', 'c'],
    expect.stringContaining('the gzip data is cut off'),
  ]);
});

test('does not pass a run that skipped input, unless told never to fail', async () => {
  const object = stored({ spec: { size: 1 } });
  const content = `${asLines([reviewOf(object, object)])}{"cut`;
  expect([(await replay([content])).code, (await replay([content], '--fail-on=never')).code]).toEqual([2, 0]);
});

test.each([
  [asLines(sampleFindings()), /seems to be a findings log, which `patchguard report`/],
  [stringify(stored({ spec: {} })), /seems to be Kubernetes manifests, which `patchguard check` takes/],
  ['plain\nwords\n', /calls:1: it is neither JSON nor YAML/],
])('says what wrong file %# seems to be', async (content, message) => {
  expect(await replay([content])).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('enforce mode denies what a recording shows as repaired, and counts a write that breaks two rules once', async () => {
  const before = stored({
    metadata: { labels: { a: '1', b: '2' } },
    spec: { size: 1, zone: 'a', network: { id: 'n' } },
  });
  const resize = ({ spec }) => Object.assign(spec, { size: 2 });
  const sent = writeOf(
    before,
    (object) => resize(object) && delete object.spec.network && delete object.metadata.labels,
  );
  const input = [
    ['mutate', sent],
    ['validate', writeOf(before, resize)],
  ]
    .map(([stage, review]) => JSON.stringify({ stage, review, at: '2026-01-01T10:00:00Z' }))
    .join('\n');
  expect((await patchguard(['replay', '-', '--mode', 'enforce'], { input })).stdout).toContain(
    '2 errors, 0 warnings, 1 info. Enforce mode would deny 1 write.',
  );
  const { stdout } = await patchguard(['replay', '-', '--output', 'jsonl'], { input });
  expect(JSON.parse((await patchguard(['report', '-', '--output', 'json'], { input: stdout })).stdout)).toMatchObject({
    findings: 3,
    wouldDeny: 1,
  });
});
