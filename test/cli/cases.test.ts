import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { engine, storedFinding, verdictOf } from '../support/engine.js';
import { clobber, deletionOf, stored, WRITER, writeOf } from '../support/objects.js';
import { scratchFile, scratchFolder } from '../support/processes.js';
import { asLines, sampleFindings } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const found = (review, policy?, seenAt?) => engine(policy)(review, seenAt).findings;
const logOf = (findings) => scratchFile('log', asLines(findings));
const casesIn = async (log, ...args) =>
  JSON.parse((await patchguard(['cases', log, '--output=json', ...args])).stdout).cases;
const policyOf = (manifest) => {
  const { reason, expires, ...lists } = parse(manifest).spec;
  return JSON.stringify(lists);
};
const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
const [loss] = found(clobber());

/** A write that drops these parts and labels from an object of this name, and keeps none of either. */
function dropping(name, parts, labels = ['a', 'b']) {
  const metadata = { name, uid: name, labels: Object.fromEntries(labels.map((key) => [key, 'x'])) };
  const before = stored({
    metadata,
    spec: { size: 1, zone: 'a', tier: 'b', parts: parts.map((part) => ({ name: part, disk: 1 })) },
  });
  return writeOf(before, (object) => {
    Object.assign(object.spec, { size: 2, parts: [{ name: 'new' }] });
    object.metadata.labels = { own: 'y' };
  });
}

describe('cases', () => {
  test('is a table of those that need an answer, the worst first, and ends with one command', async () => {
    const log = logOf(sampleFindings().map((finding) => ({ ...finding, time: hoursAgo(20) })));
    const cases = await casesIn(log);
    const [first, second, third] = cases.map(({ id }) => id);
    expect((await patchguard(['cases', log])).stdout).toBe(`\
ID          STATE  WORST    USER                 KIND     OBJECTS  WRITES  LAST  WHAT
${first}  open   error    kamaji/controller    Widget   2        3       20h   removes spec.network
${second}  open   warning  addons/prober        Machine  1        193     20h   write-loop on status.conditions[type=Ready].lastTransitionTime
${third}  open   warning  metal/host-operator  Host     1        40      20h   conflict-burst

3 cases: 3 open. --all also lists 1 settled case.
Next: patchguard explain ${first} ${log}
`);
    expect(cases.map(({ commands }) => Object.keys(commands).join())).toEqual([
      'explain,allow,protect,restore',
      'explain,allow',
      'explain,allow',
    ]);
    expect(await casesIn(log, '--all', '--kind=host')).toMatchObject([
      { open: true },
      { rule: 'stale-write', open: false },
    ]);
  });

  test('says how to undo a loss that looks meant, and makes no case of a restore', async () => {
    const [deleted] = found(deletionOf(stored({ spec: { size: 1 } })));
    const restored = { ...loss, rule: 'written-back', reason: 'restored', severity: 'info', owners: [WRITER] };
    const log = logOf([deleted, restored]);
    expect((await patchguard(['cases', log])).stdout).toBe(`\
No case needs an answer. --all also lists 1 settled case.
Settled cases hold losses that look meant. To undo one: patchguard restore ${log} --case ID
`);
  });

  test('names no path beside its own children', async () => {
    const paths = ['spec.net', 'spec.net.vpc', 'spec.net[name=a]', 'spec.network'];
    const log = logOf(paths.map((path) => ({ ...loss, id: path, paths: [path] })));
    expect((await patchguard(['cases', log])).stdout).toContain('removes spec.net and spec.network\n');
  });

  test('hands its filters on to each command, and they narrow a decision too', async () => {
    const log = logOf([loss, { ...loss, id: 'prod', object: { ...loss.object, namespace: 'prod' } }]);
    const [{ id, commands }] = await casesIn(log, '-n', 'pro*', '--since', '2020-01-01T00:00:00Z');
    for (const command of Object.values(commands))
      expect(command).toMatch(/ --namespace 'pro\*' --since 2020-01-01T00:00:00Z$/);
    expect((await patchguard(['explain', id, log, '-n', 'pro*'])).stdout).toContain('1 write to 1 object');
    for (const verb of ['allow', 'protect']) {
      const { stdout, stderr } = await patchguard([verb, id, log, '-n', 'pro*']);
      expect(stderr).toContain('in the namespace pro*, for good');
      expect(await casesIn(log, '--policy', scratchFile('policy.yaml', stdout))).toMatchObject([
        { objects: 2, openObjects: 1 },
      ]);
    }
  });

  test('counts writes that were denied or repaired apart from those that enforce mode would deny', async () => {
    const write = (id, action, more?) => ({
      ...loss,
      id,
      action,
      object: { ...loss.object, resourceVersion: id },
      ...more,
    });
    const log = logOf([
      write('1', 'logged'),
      write('2', 'denied'),
      write('2', 'denied', { repeats: 17 }),
      write('3', 'repaired'),
      write('4', 'logged', { stage: 'mutate' }),
      write('4', 'denied', { stage: 'validate' }),
      write('5', 'logged', { writes: 6, landed: 1, denied: 5, repaired: 0 }),
    ]);
    const [{ id, ...counts }] = await casesIn(log);
    expect(counts).toMatchObject({ writes: 27, wouldDeny: 27, denied: 24, repaired: 1, wouldAlsoDeny: 2 });
    for (const args of [['explain', id], ['report']])
      expect((await patchguard([...args, log])).stdout).toContain(
        '24 writes were denied. 1 write was repaired. Dry-run mode let through 2 that enforce mode would deny.',
      );
  });

  test('merges list keys that differ between objects, and keeps those that agree and the keys of maps', async () => {
    const pathsOf = async (...reviews) =>
      (await casesIn(logOf(reviews.flatMap((each) => found(each))))).flatMap(({ paths }) => paths).sort();
    const labels = ['metadata.labels.a', 'metadata.labels.b'];
    expect(await pathsOf(dropping('one', ['p', 'q']), dropping('two', ['p', 'q']))).toEqual([
      ...labels,
      'spec.parts[name=p]',
      'spec.parts[name=q]',
    ]);
    expect(await pathsOf(dropping('one', ['p', 'q']), dropping('two', ['r', 's'], ['a', 'c']))).toEqual([
      ...labels,
      'metadata.labels.c',
      'spec.parts[*]',
    ]);
  });

  test.each([
    [`allow: [{ users: ["${WRITER}"], paths: [spec.network] }]`, 0],
    [`protect: [{ users: ["${WRITER}"], paths: [spec.network.vpc] }]`, 0],
    ['rules: { spec-clobber: off }', 0],
    ['protect: [{ paths: [spec.network] }]', 1],
    ['allow: [{ users: [another], paths: [spec.network] }]', 1],
    ['allow: [{ paths: [spec.zone] }]', 1],
  ])('under %s, %i is open', async (policy, open) => {
    expect(await casesIn(logOf([loss]), '--policy', scratchFile('policy.yaml', policy))).toHaveLength(open);
  });

  test("says in which clusters' logs each was seen, and counts namesakes apart", async () => {
    const logs = ['west', 'east'].map((cluster) => logOf([{ ...loss, id: cluster, cluster }]));
    expect(await casesIn(...logs)).toMatchObject([{ clusters: ['east', 'west'], objects: 2 }]);
    expect((await patchguard(['explain', 'west', ...logs])).stdout).toContain(
      '2 writes to 2 objects in east and west,',
    );
  });
});

describe('explain', () => {
  const PROTECT = `protect: [{ users: ["${WRITER}"], paths: [spec.network] }]`;
  const denied = { ...loss, id: 'denied', action: 'denied', time: hoursAgo(0) };
  test.each([
    ['open', [loss], '{}', 'protect', 'allow'],
    ['open', [{ ...loss, manager: 'kubectl-replace' }], '{}', 'restore', 'allow'],
    ['open', [{ ...loss, rule: 'recreate' }], '{}', 'restore', 'allow'],
    ['open', [{ ...loss, rule: 'deletion' }], '{}', 'protect', 'allow'],
    ['open', [{ ...loss, rule: 'write-loop' }], '{}', 'allow', undefined],
    ['blocking', [denied], '{}', 'protect', 'allow'],
    ['blocking', [denied], PROTECT, 'findings', 'allow'],
    ['blocking', [loss, denied], PROTECT, 'restore', 'allow'],
    ['lost', [loss], PROTECT, 'restore', 'allow'],
    ['settled', [{ ...loss, rule: 'overwrite', severity: 'info' }], '{}', undefined, 'restore'],
    ['settled', [loss], 'allow: [{ paths: [spec.network] }]', undefined, undefined],
  ])('names one command for a case that is %s (%#)', async (state, findings, policy, next, otherwise) => {
    const args = [findings[0].id, logOf(findings), '--policy', scratchFile('policy.yaml', policy)];
    const { stdout } = await patchguard(['explain', ...args]);
    expect(stdout).toContain(`State: ${state} (`);
    expect(stdout.match(/\nNext: patchguard (\w+).*\n$/)?.[1]).toBe(next);
    expect(stdout.match(/run: patchguard (\w+)/)?.[1]).toBe(otherwise);
    const words = stdout.match(/\nNext: patchguard ((allow|protect|findings) .*)/)?.[1].split(' ');
    if (words) expect((await patchguard(words)).code).toBe(0);
  });

  test('shows a finding whole, masked, as Markdown that no value can break out of', async () => {
    const network = {
      vpc: '```\u001b[2J',
      token: 'hunter2',
      routes: Array.from({ length: 60 }, (_, at) => `route-${at}`),
    };
    const review = writeOf(stored({ spec: { size: 1, zone: 'a', network } }), (object) =>
      Object.assign(object, { spec: { size: 2, zone: 'a' } }),
    );
    review.request.userInfo.extra = { 'authentication.kubernetes.io/pod-name': ['writer-5d8f'] };
    const [finding] = found(review, 'unmask: [{ paths: [spec.network.vpc] }]');
    const { stdout } = await patchguard(['explain', finding.id, logOf([finding]), '--output=markdown']);
    for (const part of [
      '- Pod: writer-5d8f',
      'while setting spec.size',
      '\n````diff\n- spec.network:',
      'token: (masked)',
      'one write cannot show what was meant',
      'Send a patch that holds only',
    ])
      expect(stdout).toContain(part);
    for (const part of ['hunter2', '\u001b', 'patchguard allow']) expect(stdout).not.toContain(part);
  });

  test('takes the id of an older write of the same record, which the store no longer lists', async () => {
    const [older, newer] = ['10', '99'].flatMap((resourceVersion) => found(clobber({ resourceVersion })));
    expect(older.id).not.toBe(newer.id);
    expect((await patchguard(['allow', older.id, logOf([newer])])).stdout).toContain('spec.network');
    const [other] = found(clobber({}, { user: 'system:other' }));
    expect((await patchguard(['allow', other.id, logOf([newer])])).code).toBe(2);
  });

  test('shows what takes the place of a value, and what is kept as kept', async () => {
    const before = stored({ spec: { size: 1, zone: 'a', zones: ['x', 'y', 'z', 'kept', 'w'] } });
    const review = writeOf(before, ({ spec }) => Object.assign(spec, { zones: ['kept', 'new'] }));
    const finding = storedFinding(review, 'unmask: [{ paths: [spec] }]');
    const { stdout } = await patchguard(['explain', finding.id, logOf([finding])]);
    expect(stdout).toContain(
      ['    spec.zones:', '  -   - x', '  -   - "y"', '  -   - z', '      - kept', '  -   - w', '  +   - new'].join(
        '\n',
      ),
    );
    expect(stdout).toContain('Severity: warning. The value is replaced as one piece');
  });

  test('says that a denied write lost nothing, offers no restore, and names an unknown id', async () => {
    const log = logOf(found(clobber(), 'mode: enforce'));
    const { stdout } = await patchguard(['explain', (await casesIn(log))[0].id, log]);
    expect(stdout).toContain('The write was denied, so nothing was lost.');
    expect(stdout).not.toContain('patchguard restore');
    expect(await patchguard(['explain', 'abc', log])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no case or finding with the id abc'),
    });
  });
});

describe('allow and protect', () => {
  test('print the narrowest entry, and say what it covers', async () => {
    const starred = (user) => clobber({}, { user });
    const [finding] = found(starred('sync*\u202e'));
    const { stdout, stderr } = await patchguard(['allow', finding.id, logOf([finding]), '--reason', 'yes', '--for=1h']);
    expect(parse(stdout, { version: '1.1' })).toEqual({
      apiVersion: 'patchguard.io/v1',
      kind: 'Policy',
      metadata: { name: expect.stringMatching(/^allow-sync-widget-\w{8}-temporary$/), namespace: 'patchguard-system' },
      spec: {
        reason: 'yes',
        expires: expect.any(String),
        allow: [{ users: ['sync\\*\u202e'], groups: ['example.com'], kinds: ['Widget'], paths: ['spec.network'] }],
      },
    });
    expect(stdout + stderr).not.toContain('\u202e');
    expect(stderr).toMatch(
      /^This lets sync\*\\u202e remove spec.network from any Widget.example.com, in every namespace, until 20/,
    );
    expect([
      verdictOf(starred('sync*\u202e'), policyOf(stdout)),
      verdictOf(starred('sync-2\u202e'), policyOf(stdout)).length,
    ]).toEqual([[], 1]);
  });

  test('a merged path holds for an object that was not seen, and --path leaves the rest open', async () => {
    const log = logOf([dropping('one', ['p', 'q']), dropping('two', ['r', 's'])].flatMap((each) => found(each)));
    const idOf = async (rule) => (await casesIn(log, '--rule', rule))[0].id;
    const { stdout, stderr } = await patchguard(['protect', await idOf('spec-clobber'), log]);
    expect(verdictOf(dropping('three', ['t']), policyOf(stdout))[0]).toBe(
      'spec-clobber error protected spec.parts[name=t]',
    );
    expect(stderr).toContain(`patchguard restore ${log} --case ${await idOf('spec-clobber')}`);
    const narrow = await patchguard(['allow', await idOf('metadata-clobber'), log, '--path=metadata.labels.a']);
    expect(narrow.stderr).toContain('It leaves metadata.labels.b open.');
  });

  const vital = found(
    writeOf(
      stored({
        apiVersion: 'infrastructure.cluster.x-k8s.io/v1',
        spec: { size: 1, zone: 'a', identityRef: { name: 'a' } },
      }),
      ({ spec }) => delete spec.identityRef,
    ),
  );
  const overwritten = found(
    writeOf(stored({ spec: { size: 1, zones: ['a', 'b', 'c', 'd', 'e'] } }), ({ spec }) =>
      Object.assign(spec, { zones: ['f'] }),
    ),
  );
  const loop = sampleFindings().filter(({ rule }) => rule === 'write-loop');
  test.each([
    ['allow', vital, [], 'the built-in policy protects spec.identityRef and spec.identityRef.name: pass --for'],
    ['allow', vital, ['--for=1h'], ''],
    ['allow', vital, ['--force'], ''],
    ['allow', [loss], ['--path=spec.other'], 'would answer nothing of case'],
    ['allow', [loss], ['--path=spec[0]'], '--path: cannot read the path'],
    ['allow', [loss], ['--for=soon'], 'It must be a duration'],
    ['allow', loop, [], ''],
    ['protect', loop, [], 'loses nothing to protect'],
    ['protect', overwritten, [], ''],
  ])('%s, case %#', async (verb, findings, args, refusal) => {
    const { code, stdout, stderr } = await patchguard([verb, findings[0].id, logOf(findings), ...args]);
    expect([code, stdout === '', stderr]).toEqual([refusal ? 2 : 0, refusal !== '', expect.stringContaining(refusal)]);
  });
});

describe('manifests beside the policy file', () => {
  const calls = () => scratchFile('calls', asLines([clobber()]));
  const manifest = (spec, more = '') =>
    `apiVersion: patchguard.io/v1\nkind: Policy\nmetadata: { name: a }\nspec:\n${more}  ${spec}\n`;
  const ALLOW = 'allow: [{ paths: [spec.network] }]';

  test.each([
    ['one', manifest(ALLOW), 0],
    ['one with CRLF, a BOM and a leading mark', `\ufeff---\n${manifest(ALLOW)}`.replaceAll('\n', '\r\n'), 0],
    ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(manifest(ALLOW))] }), 0],
    ['an expired one', manifest(ALLOW, '  expires: 2020-01-01T00:00:00Z\n'), 1],
  ])('replay follows %s', async (_what, text, code) => {
    const args = ['--policy', scratchFile('a.yaml', text), '--policy', scratchFile('policy.yaml', 'mode: enforce')];
    expect(await patchguard(['replay', calls(), ...args])).toMatchObject({ code, stderr: '' });
  });

  test('policy takes a folder, and names the line of a broken one', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'a.yaml'), manifest(ALLOW));
    writeFileSync(join(folder, 'kustomization.yaml'), 'resources: [a.yaml]\n');
    expect(parse((await patchguard(['policy', '--policy', folder])).stdout).allow.at(-1)).toEqual({
      paths: ['spec.network'],
    });
    writeFileSync(join(folder, 'b.yaml'), manifest('allow: [{ user: [a], paths: [spec] }]'));
    expect(await patchguard(['policy', '--policy', folder])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('b.yaml:5: allow[0].user: unknown key; did you mean "users"?'),
    });
  });
});
