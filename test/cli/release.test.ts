import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { userOf } from '../support/actors.js';
import { clobber, condition, stored, writeOf } from '../support/objects.js';
import { jsonLines, patchguard, ROOT, scratchFile, scratchFolder } from '../support/processes.js';
import { asLines } from '../support/sample-findings.js';

const released = (name) => join(ROOT, 'test/fixtures/release-0.1.0', name);

describe('a findings log of 0.1.0', () => {
  const log = released('findings.jsonl');
  const findings = jsonLines(readFileSync(log, 'utf8'));
  const restore = (name) => {
    const { id } = findings.find(({ object }) => object.name === name);
    return patchguard(['restore', log, '--id', id], { env: { KUBECONFIG: '', HOME: scratchFolder() } });
  };

  test('is counted whole by report', async () => {
    const { code, stdout, stderr } = await patchguard(['report', log, '--output=json']);
    const { controllers, ...totals } = JSON.parse(stdout);
    expect([code, stderr]).toEqual([0, '']);
    expect(totals).toMatchObject({ findings: 9, error: 6, warning: 2, info: 1, wouldDeny: 6, unreadable: 0 });
    expect(controllers.flatMap(({ user, rules }) => rules.map(({ rule, count }) => [user, rule, count]))).toEqual([
      [userOf('mesh'), 'spec-clobber', 5],
      [userOf('mesh'), 'metadata-clobber', 1],
      [userOf('prober'), 'status-drop', 1],
      [userOf('prober'), 'write-loop', 1],
      [userOf('slow'), 'stale-write', 1],
    ]);
  });

  test.each(['table', 'markdown', 'html'])('has each of its rules in a report as %s', async (output) => {
    const { code, stdout, stderr } = await patchguard(['report', log, '--output', output]);
    expect([code, stderr]).toEqual([0, '']);
    for (const { rule } of findings) expect(stdout).toContain(rule);
  });

  test.each([
    ['subtree', '/spec/network', { vpc: 'main' }],
    ['set-member', '/metadata/finalizers/0', 'example.com/dns'],
    ['list-item', '/spec/parts/1', { name: 'cache', image: 'v1' }],
    ['condition', '/status/conditions/2', condition('Retrying')],
  ])('gives restore the patch for a %s', async (name, path, value) => {
    const { code, stdout } = await restore(name);
    expect([code, JSON.parse(stdout)]).toEqual([0, [{ op: 'add', path, value }]]);
  });

  test.each([
    ['redacted', 'redacted'],
    ['loop', 'a write-loop finding holds no lost values'],
    ['conflict', 'a stale-write finding holds no lost values'],
  ])('tells restore why it must refuse the finding for "%s"', async (name, why) => {
    expect(await restore(name)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(why) });
  });
});

describe('a policy that 0.1.0 printed', () => {
  test.each(['policy.yaml', 'policy-with-example.yaml'])('is read whole: %s', async (name) => {
    const { code, stdout, stderr } = await patchguard(['policy', '--policy', released(name)]);
    expect([code, stderr]).toEqual([0, '']);
    expect(parse(stdout)).toMatchObject(parse(readFileSync(released(name), 'utf8')));
  });

  test('still protects, overrides, allows and knows its managers', async () => {
    const drops = (name, fields, options) => {
      const before = stored({ metadata: { name, uid: name }, spec: { size: 1, zone: 'a', ...fields } }, options);
      return writeOf(before, (object) => Object.assign(object, { spec: { size: 2, zone: 'a' } }));
    };
    const reviews = [
      drops('protected', { source: { url: 'u' } }, { manager: 'controller' }),
      drops('restored', { network: { vpc: 'main' } }, { manager: 'velero' }),
      clobber({ name: 'staged', uid: 'staged', namespace: 'staging-1' }),
      writeOf(
        stored({ metadata: { name: 'queued', uid: 'queued', labels: { a: '1', b: '2' } } }),
        ({ metadata }) => Object.assign(metadata, { labels: { c: '3' } }),
        { user: 'system:serviceaccount:queue-system:manager' },
      ),
    ];
    const [calls, policy] = [scratchFile('calls', asLines(reviews)), released('policy-with-example.yaml')];
    const { stdout } = await patchguard(['replay', calls, '--policy', policy, '--output=jsonl']);
    expect(jsonLines(stdout).map(({ object, reason, action }) => [object.name, reason, action])).toEqual([
      ['protected', 'protected', 'logged'],
      ['restored', 'doubtful', 'logged'],
      ['restored', 'overwritten', 'logged'],
      ['staged', 'collateral', 'denied'],
    ]);
  });
});
