import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { NameSet } from '../../src/cases/name-set.js';
import { engine, verdictOf } from '../support/engine.js';
import { clobber } from '../support/objects.js';
import { patchguard, scratchFile } from '../support/processes.js';
import { asLines, dayOfFindings } from '../support/sample-findings.js';

const [loss] = engine()(clobber()).findings;
const again = { ...loss, id: 'again', object: { ...loss.object, resourceVersion: '999' } };
const warning = { ...loss, severity: 'warning', reason: 'doubtful', wouldDeny: false };
const writtenBack = {
  ...warning,
  id: 'back',
  rule: 'written-back',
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
  ['protect: [{ paths: [spec.network.vpc] }]', { ...warning, restore: undefined }, { error: 0, policy: { unsure: 1 } }],
  ['protect: [{ paths: [spec.network], except: { users: ["*"] } }]', loss, { findings: 0 }],
  [
    '{ blockAt: warning, overrides: [{ namespaces: [default], mode: enforce }] }',
    warning,
    { wouldDeny: 1, policy: { denied: 1 } },
  ],
  ['rules: { spec-clobber: log }', loss, { error: 1, wouldDeny: 0 }],
])('--policy %s', async (policy, finding, expected) => {
  expect(await asJson([finding], under(policy))).toMatchObject(expected);
});

test.each([
  ['a second loss that landed', [loss, again], 1],
  ['a record that landed twice', [{ ...loss, writes: 5, landed: 2 }], 1],
  ['a record that landed once', [{ ...loss, writes: 5, landed: 1 }], 0],
  ['a second loss that was denied after all', [loss, again, { ...again, action: 'denied' }], 0],
  ['a hand-off that recurs', [loss, again].map((each) => ({ ...each, reason: 'handed-on' })), 0],
])('evidence of a write-back: %s', async (_name, findings, count) => {
  expect((await asJson(findings)).writeBacks).toHaveLength(count);
});

test('a written-back warning outranks an error, and its owner is no culprit', async () => {
  const findings = [writtenBack, { ...again, user: 'other' }, warning];
  const { controllers, writeBacks } = await asJson(findings);
  expect(controllers.map(({ user }) => user)).toEqual([loss.user, 'other']);
  expect(writeBacks).toMatchObject([{ id: loss.id, by: 'flux', owners: loss.owners }]);
  const { stdout } = await report(findings);
  expect(stdout).toContain(`(id ${loss.id}). flux wrote it back.`);
  expect(stdout).toContain(`patchguard restore FILE --id ${loss.id}`);
});

test('--suggest-policy protects what was written back, from all but its owners', async () => {
  const { stdout } = await report([loss, writtenBack], '--suggest-policy');
  expect(parse(stdout)).toMatchObject({ allow: [], protect: [{ except: { users: ['flux'], managers: loss.owners } }] });
  expect(verdictOf(clobber(), stdout)).toEqual(['spec-clobber error protected spec.network']);
  expect(verdictOf(clobber({}, { user: 'flux' }), stdout)).toEqual([]);
});

test('--suggest-policy folds 200 namespaces into one entry, which clears them', async () => {
  const tenants = dayOfFindings().filter(({ user }) => user.endsWith(':sync'));
  const { stdout } = await report(tenants, '--suggest-policy');
  expect(parse(stdout).allow).toMatchObject([{ namespaces: ['tenant-*'], names: ['app'], paths: ['spec.network'] }]);
  expect(await report(tenants, under(stdout), '--fail-on=warning')).toMatchObject({ code: 0 });
});

test('only many names that are alike become a pattern', () => {
  const names = new NameSet(10);
  for (const name of ['prod', '', ...Array.from({ length: 11 }, (_, at) => `team-a-${100 + at}`)]) names.add(name);
  expect(names.patterns()).toEqual(['', 'prod', 'team-a-*']);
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
    wouldDeny: 1,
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
  expect(JSON.parse(outputs[1].stdout).user).toBe(user);
});
