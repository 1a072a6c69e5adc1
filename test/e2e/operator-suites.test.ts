import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { CLI, launch, patchguard, ROOT, scratchFile, scratchFolder, until } from '../support/processes.js';

const { kubernetes } = inject('tools');
const SUITE = [process.execPath, join(ROOT, 'test/support/operator-suite.js')];
const PLANTS = ['--foreign', 'Foreign', '--foreign', 'rebuilts.cloud.example.org'];

/** Each run has a temporary folder of its own, whose name is in the arguments of all that it starts. */
function start(flags, command, env = {}) {
  const TMPDIR = scratchFolder();
  const assets = {
    TEST_ASSET_ETCD: kubernetes.etcd,
    KUBEBUILDER_ASSETS: dirname(kubernetes['kube-apiserver']),
    GOGC: '400',
  };
  const running = launch(process.execPath, [CLI, 'test', ...flags, '--', ...command], {
    env: { TMPDIR, ...assets, ...env },
  });
  const leftovers = () => [
    ...readdirSync(TMPDIR),
    ...execFileSync('ps', ['-Aww', '-o', 'args'], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(TMPDIR)),
  ];
  return Object.assign(running, { leftovers });
}

async function watched(flags, command, env?, input?) {
  const running = start(flags, command, env);
  running.child.stdin.end(input);
  const code = await running.ended;
  expect(running.leftovers()).toEqual([]);
  return { code, stdout: running.stdout, stderr: running.stderr };
}

describe.skipIf(!kubernetes)('patchguard test', { timeout: 120_000 }, () => {
  test('passes a healthy suite of two packages under plants, after a failed start, and keeps a recording with no Secret in it', async () => {
    const [recording, junit] = [scratchFile('calls.jsonl', ''), scratchFile('junit.xml', '')];
    const packages = [
      'Healthy,Deleted,CleanedUp,Preconditioned,Uninstalled',
      'Repointed,Secretive,Typed,Conditional,Trimmed',
    ];
    const { code, stdout, stderr } = await watched(
      ['--plant', '--record', recording, '--junit', junit],
      [...SUITE, ...packages],
      { SLOW_START: 'true' },
    );
    expect(stderr).toMatch(/^\npatchguard: 0 cases in \d+ updates on 2 API servers, with plants in 11 objects\.\n$/);
    expect([code, stdout.trim().split('\n').sort()]).toEqual([0, packages.map((names) => `ok ${names}`)]);
    expect(readFileSync(junit, 'utf8')).toContain('tests="1" failures="0" errors="0"');
    const calls = readFileSync(recording, 'utf8');
    expect(calls).toContain('"password":');
    expect(calls).not.toContain(btoa('hunter2-old').slice(0, 8));
    expect((await patchguard(['replay', recording])).stdout).toMatch(
      /^Judged \d\d writes: 0 errors, 0 warnings, 0 info/,
    );
  });

  test("names each bug in an author's terms, and a replay finds the same", async () => {
    const junit = scratchFile('junit.xml', '');
    const recording = scratchFile('calls.jsonl', '');
    const tests = 'Labelled,Unfinalized,Assigned,Unconditional,Foreign,Own,Rebuilt,Discarding,Looping,Stale';
    const { code, stderr } = await watched([...PLANTS, '--junit', junit, '--record', recording], [...SUITE, tests]);
    const entries = stderr.trim().split('\n\n');
    expect([code, Object.fromEntries(entries.map((entry) => [entry.split('\n')[0], entry]))]).toEqual([
      1,
      {
        'error metadata-clobber on Labelled.example.com, in metadata.labels': expect.stringMatching(
          /Object: Labelled default\/a \(1 write\).*drops a plant.*- metadata.labels\["patchguard.io\/plant"\]: keep-me.*replaces a whole map/s,
        ),
        'error metadata-clobber on Unfinalized.example.com, in metadata.finalizers': expect.stringContaining(
          'Change only your own entry in the list',
        ),
        'error metadata-clobber on Assigned.example.com, in metadata.labels': expect.stringMatching(
          /Paths: metadata.labels\S+\n.*Fix: Add your entries[^.]+\.$/s,
        ),
        'error metadata-clobber on Assigned.example.com, in metadata.annotations': expect.stringMatching(
          /Paths: metadata.annotations\S+\n.*Fix: Add your entries[^.]+\.$/s,
        ),
        'error metadata-clobber on Assigned.example.com, in metadata.finalizers': expect.stringMatching(
          /Paths: metadata.finalizers\S+\n.*Fix: Change only your own entry[^.]+\.$/s,
        ),
        'error status-drop on Unconditional.example.com, in status.conditions': expect.stringMatching(
          /Paths: status.conditions\[type=PatchguardPlant\].*Change only your own condition/s,
        ),
        'error spec-clobber on Foreign.cloud.example.org, in spec': expect.stringMatching(
          /Paths: spec.patchguardPlant.*fields that it does not know/s,
        ),
        'error spec-clobber on Rebuilt.cloud.example.org, in spec': expect.stringContaining('that it built anew'),
        'warning status-discarded on Discarding.example.com': expect.stringContaining(
          'sends status with the rest of the object',
        ),
        'warning write-loop on Looping.example.com': expect.stringContaining('Paths: status.at'),
        'warning conflict-burst on Stale.example.com': expect.stringContaining('sends the same old copy again'),
        [/^patchguard: 11 cases.*/m.exec(stderr)?.[0]]: expect.any(String),
      },
    ]);
    const xml = readFileSync(junit, 'utf8');
    expect([new Set(xml.match(/<testcase .*<failure /g)).size, /tests="12" failures="11"/.test(xml)]).toEqual([
      11,
      true,
    ]);
    expect(xml).toContain('metadata.labels[&#34;patchguard.io/plant&#34;]');

    const replayed = await patchguard(['replay', recording, '--output=jsonl']);
    const listed = await patchguard(['cases', scratchFile('findings.jsonl', replayed.stdout), '--output=json']);
    const titles = JSON.parse(listed.stdout).cases.map(({ severity, rule, kind }) => `${severity} ${rule} on ${kind}`);
    expect([replayed.code, new Set(titles)]).toEqual([1, new Set(stderr.match(/^(error|warning) \S+ on \w+/gm))]);
  });

  test('passes a suite that only a plant breaks, and follows allow entries', async () => {
    const policy = scratchFile('policy.yaml', 'allow: [{ kinds: [Labelled] }]');
    const { code, stderr } = await watched(['--plant', '--policy', policy], [...SUITE, 'Labelled,Counting']);
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/AssertionError.*Running it again without.*0 cases.*passes without plants/s),
    ]);
  });

  test("keeps the suite's own failure under plants", async () => {
    const fails = ['sh', '-c', '$TEST_ASSET_KUBE_APISERVER --no-such-flag 2>/dev/null; echo ran; exit 7'];
    expect(await watched(['--plant'], fails)).toMatchObject({ code: 7, stdout: 'ran\nran\n' });
  });

  test('is no pass where the hooks never went live', async () => {
    const MORE_FLAGS = '--disable-admission-plugins=MutatingAdmissionWebhook';
    expect(await watched([], [...SUITE, 'Deleted'], { MORE_FLAGS })).toMatchObject({
      code: 2,
      stdout: 'ok Deleted\n',
      stderr: expect.stringContaining('the hooks never went live in 1 of 1 API server'),
    });
  });

  test('is no pass where the suite deletes the hooks, or a foreign group is misspelt', async () => {
    expect(await watched(['--foreign', 'cloud.example'], [...SUITE, 'Sweeping,Repointed'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(
        /the suite deleted the hooks.*--foreign cloud.example: the suite installed no CRD/s,
      ),
    });
  });

  test("passes input, output and exit code through, turns Go's cache off, and is no pass with no API server", async () => {
    const echo = (code) => ['sh', '-c', `cat; echo "$GOFLAGS"; exit ${code}`];
    expect(await watched([], echo(0), { GOFLAGS: '-mod=vendor' }, 'in\n')).toEqual({
      code: 2,
      stdout: 'in\n-mod=vendor -count=1\n',
      stderr: expect.stringMatching(/started no kube-apiserver.*\(cached\)/),
    });
    expect(await watched([], echo(7), { GOFLAGS: '-count=3' })).toMatchObject({ code: 7, stdout: '-count=3\n' });
  });

  test.each([
    [[], ['no-such-command'], {}, 'cannot run no-such-command: there is no such command'],
    [[], ['true'], { KUBEBUILDER_ASSETS: '/absent' }, 'cannot run kube-apiserver at /absent/kube-apiserver'],
    [
      [],
      ['sh', '-c', 'KUBEBUILDER_ASSETS=/absent $TEST_ASSET_KUBE_APISERVER --help'],
      {},
      'cannot run kube-apiserver at /absent/',
    ],
    [['--junit', '/absent/a.xml'], ['true'], {}, 'cannot write /absent/a.xml'],
  ])('names what is missing: %j %j %j', async (flags, command, env, message) => {
    expect(await watched(flags, command, env)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });

  test.each([
    ['on Ctrl-C', 130, ({ child }) => child.kill('SIGINT')],
    [
      'when a wrapper and then the suite are killed',
      137,
      (_running, suite, wrapper) => process.kill(wrapper, 'SIGKILL') && process.kill(suite, 'SIGKILL'),
    ],
    ['when it is killed itself', null, ({ child }, suite) => child.kill('SIGKILL') && process.kill(suite, 'SIGKILL')],
  ])('leaves no process or file behind %s', async (_when, code, end) => {
    const running = start([], [...SUITE, 'Hanging']);
    const [, suite, wrapper] = await until(() => /hanging (\d+) (\d+)/.exec(running.stdout), running);
    expect(running.leftovers().filter((line) => line.includes('--secure-port'))).toHaveLength(2);
    end(running, Number(suite), Number(wrapper));
    expect(await running.ended).toBe(code);
    await expect.poll(running.leftovers).toEqual([]);
  });
});
