import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { engine, verdictOf } from '../support/engine.js';
import { clobber, stored, writeOf } from '../support/objects.js';
import { scratchFile } from '../support/processes.js';
import { asLines, dayOfFindings } from '../support/sample-findings.js';
import { patchguard } from '../support/warm-cli.js';

const [loss] = engine()(clobber()).findings;
const again = { ...loss, id: 'again', object: { ...loss.object, resourceVersion: '999' } };
const warning = { ...loss, severity: 'warning', reason: 'doubtful', wouldDeny: false };
const writtenBack = {
  ...warning,
  id: 'back',
  rule: 'written-back',
  reason: 'same-value',
  severity: 'info',
  user: 'flux',
  owners: [loss.user],
};
const report = (findings, ...args) => patchguard(['report', '-', ...args], { input: asLines(findings) });
const asJson = async (findings, ...args) => JSON.parse((await report(findings, '--output=json', ...args)).stdout);
const under = (policy) => `--policy=${scratchFile('policy.yaml', policy)}`;

test.each([
  ['allow: [{ paths: [spec] }]', loss, { findings: 0, policy: { silenced: 1 } }],
  [
    'allow: [{ paths: [spec.network] }]',
    { ...loss, paths: [...loss.paths, 'spec.b'] },
    { error: 1, policy: { narrowed: 1 } },
  ],
  ['allow: [{ paths: [spec.network] }]', { ...loss, omittedPaths: 2 }, { error: 1, policy: { unsure: 1 } }],
  ['protect: [{ paths: [spec.network.vpc] }]', warning, { error: 1, wouldDeny: 1, policy: { raised: 1, denied: 0 } }],
  [
    'protect: [{ paths: [spec.network.vpc] }]',
    { ...warning, restore: undefined, masked: undefined },
    { error: 0, policy: { unsure: 1 } },
  ],
  ['protect: [{ paths: [spec.network], except: { users: ["*"] } }]', loss, { findings: 0 }],
  [
    '{ blockAt: warning, overrides: [{ namespaces: [default], mode: enforce }] }',
    warning,
    { wouldDeny: 1, policy: { denied: 1 } },
  ],
  ['blockAt: protected', loss, { error: 1, wouldDeny: 0 }],
  ['{ blockAt: protected, protect: [{ paths: [spec.network] }] }', loss, { wouldDeny: 1, policy: { raised: 0 } }],
  ['rules: { spec-clobber: log }', loss, { error: 1, wouldDeny: 0 }],
])('--policy %s', async (policy, finding, expected) => {
  expect(await asJson([finding], under(policy))).toMatchObject(expected);
});

test.each([
  [
    'labels',
    { metadata: { labels: { a: '1', b: '2' } } },
    ({ metadata }) => Object.assign(metadata, { labels: { c: '3' } }),
    'metadata.labels.a',
  ],
  [
    'flags',
    { spec: { on: true, zone: 'a', x: 1, y: 2, z: 3 } },
    (object) => Object.assign(object, { spec: { x: 2, y: 2, z: 3 } }),
    'spec.zone',
  ],
])('--policy weighs what an allow leaves of %s as the guard does', async (_what, fields, change, path) => {
  const [review, policy] = [writeOf(stored(fields), change), `allow: [{ paths: [${path}] }]`];
  const [[recorded], [judged]] = ['', policy].map((each) => engine(each)(review).findings);
  expect([recorded.severity, judged.severity]).toEqual(['error', 'warning']);
  expect(await asJson([recorded], under(policy))).toMatchObject({ error: 0, warning: 1, wouldDeny: 0 });
});

test('a write whose one finding is silenced still counts for its other', async () => {
  const other = { ...loss, id: 'other', rule: 'metadata-clobber', paths: ['metadata.labels'] };
  expect(await asJson([loss, other], under('allow: [{ paths: [spec] }]'))).toMatchObject({
    wouldDeny: 1,
    cases: [{ writes: 1 }],
  });
});

test('to lose a value twice is no evidence, and a write-back counts against the loser without raising it', async () => {
  expect((await asJson([loss, again, { ...loss, id: 'record', writes: 5, landed: 2 }])).writeBacks).toEqual([]);
  const findings = [writtenBack, { ...again, user: 'other' }, warning];
  const { controllers, writeBacks } = await asJson(findings);
  expect(controllers.map(({ user }) => user)).toEqual(['other', loss.user]);
  expect(writeBacks).toMatchObject([{ id: loss.id, by: 'flux', owners: loss.owners }]);
  const { stdout } = await report(findings);
  expect(stdout).toContain(`(id ${loss.id}). flux wrote it back.`);
  expect(stdout).toContain(`patchguard restore FILE --id ${loss.id}`);
  expect(stdout).not.toMatch(/surely/i);
});

test('--suggest-policy has nothing live, and each entry works once its # is off', async () => {
  const { stdout } = await report([loss, writtenBack], '--suggest-policy');
  expect(parse(stdout)).toEqual({ allow: [], protect: [] });
  const [allow, protect] = stdout.split(/^(?=protect:)/m).map((part) => part.replaceAll('# {', '{'));
  expect(verdictOf(clobber(), stdout)).toEqual(verdictOf(clobber()));
  expect(verdictOf(clobber(), allow)).toEqual([]);
  expect(verdictOf(clobber(), protect)).toEqual(['spec-clobber error protected spec.network']);
  for (const policy of [allow, protect])
    expect(verdictOf(clobber({}, { user: 'flux' }), policy)).toEqual(verdictOf(clobber()));
});

test('--suggest-policy makes one entry of 200 namespaces', async () => {
  const tenants = dayOfFindings().filter(({ user }) => user.endsWith(':sync'));
  const draft = (await report(tenants, '--suggest-policy')).stdout.replace('# {', '{');
  expect(parse(draft).allow).toMatchObject([{ kinds: ['Widget'], paths: ['spec.network'] }]);
  expect(await report(tenants, under(draft), '--fail-on=warning')).toMatchObject({ code: 0 });
});

test.each([
  [[loss], [], 0],
  [[loss], ['--fail-on=error'], 1],
  [[warning], ['--fail-on=error'], 0],
  [[warning], ['--fail-on=warning'], 1],
  [[warning, { ...loss, severity: 'grave' }], ['--fail-on=error'], 2],
])('exit code %#', async (findings, args, code) => {
  expect((await report(findings, ...args)).code).toBe(code);
});

test('a record is one finding with repeats, and a summed-up finding stands for its conflicts', async () => {
  const conflicts = { ...warning, id: 'sum', rule: 'stale-write', reason: 'summed-up', count: 30 };
  expect(await asJson([{ ...loss, writes: 7 }, conflicts])).toMatchObject({
    findings: 2,
    wouldDeny: 7,
    controllers: [{ rules: [{ writes: 7 }, { writes: 30 }] }],
  });
});

test('JSON outputs escape controls and direction marks', async () => {
  const user = 'a\u009b\u202e';
  const outputs = [
    await report([{ ...loss, user }], '--output=json'),
    await patchguard(['replay', '-', '--output=jsonl'], { input: asLines([clobber({}, { user })]) }),
  ];
  for (const { stdout } of outputs) expect(stdout).not.toMatch(/[\u009b\u202e]/);
  expect(JSON.parse(outputs[1].stdout.split('\n')[0]).user).toBe(user);
});
