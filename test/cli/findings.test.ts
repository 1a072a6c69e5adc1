import { expect, test } from 'vitest';
import { engine } from '../support/engine.js';
import { clobber } from '../support/objects.js';
import { jsonLines, scratchFile, scratchFolder } from '../support/processes.js';
import { asLines } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const [first, second] = ['first', 'second'].map((name) => engine()(clobber({ name, uid: name })).findings[0]);

test('merges files by id, a denial winning, and never prints exact values', async () => {
  const [passed, denied] = [
    { ...first, stage: 'mutate' },
    { ...first, action: 'denied' },
  ];
  const files = [
    [passed, { ...second, exact: { paths: ['hidden'] } }],
    [denied, passed],
  ].map((lines) => scratchFile('log', asLines(lines)));
  const { code, stdout } = await patchguard(['findings', ...files, '--output', 'jsonl']);
  expect([code, jsonLines(stdout)]).toEqual([0, [denied, second]]);
});

test('shows ids in a table that is safe for a terminal, and filters it', async () => {
  const input = asLines([first, { ...second, user: 'a\u001b[2J\u202e' }]);
  const { stdout } = await patchguard(['findings', '-', '--name', 'sec*'], { input });
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['ID', 'LAST SEEN', 'SEVERITY', 'RULE', 'ACTION', 'COUNT', 'OBJECT', 'WRITER', 'PATHS'],
    [
      second.id,
      '2026-01-01T10:00:00Z',
      'error',
      'spec-clobber',
      'logged',
      '1',
      'Widget/default/second',
      'a\\u001b[2J\\u202e',
      'spec.network',
    ],
  ]);
});

test('says so where nothing matches', async () => {
  const result = await patchguard(['findings', '-', '--rule', 'write-loop'], { input: asLines([first]) });
  expect(result).toEqual({ code: 0, stdout: '', stderr: 'No findings match.\n' });
});

test.each([
  [['serve', '--store', 'a'], '--store needs a cluster'],
  [['serve', '--policies', 'a'], '--policies needs a cluster'],
  [['serve', '--open-reports'], '--open-reports needs --store'],
  [['serve', '--context', 'a'], '--context needs --kubeconfig'],
  [['findings', '--store', 'a/b'], 'the name of a namespace'],
  [
    ['findings', '--kubeconfig', scratchFile('config', 'contexts: []'), '--context', 'absent'],
    'the kubeconfig has no context absent',
  ],
  [['findings', '--context', 'a'], 'there is no cluster to read the store from: pass --kubeconfig'],
  [['findings'], 'there is no cluster to read the store from: pass --kubeconfig'],
])('case %# names its fix', async (args, message) => {
  const env = { KUBECONFIG: '', HOME: scratchFolder(), KUBERNETES_SERVICE_HOST: undefined };
  expect(await patchguard(args, { env })).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
