import { pathToFileURL } from 'node:url';
import { chromium as playwright } from 'playwright-core';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { times } from '../support/actors.js';
import { chartCluster } from '../support/chart-cluster.js';
import { succeeded } from '../support/control-plane.js';
import { scratchFile } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';
import { recordsIn } from '../support/store.js';
import { patchguard } from '../support/warm-cli.js';

const { kubernetes, helm, chromium } = inject('tools');

async function opened(html) {
  const browser = await playwright.launch({ executablePath: chromium, args: ['--disable-quic'] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(pathToFileURL(scratchFile('report.html', html)).href);
  return page;
}

/** Without it, the API server may first try a patch on the older copy in its cache, and that try is counted too. */
const lockOn = (response) => ({ resourceVersion: succeeded(response).body.metadata.resourceVersion });

describe.skipIf(!kubernetes || !helm || !chromium)('the views', { timeout: 120_000 }, () => {
  test('count a known run alike, with one replica at each hook', async () => {
    const cluster = await sharedCluster();
    const policy = { rules: { overwrite: 'off' }, overrides: [{ users: ['*:denied'], mode: 'enforce' }] };
    const { cli, widget, installed } = await chartCluster(cluster, helm, {
      policy,
      webhook: { groups: ['none.example'] },
    });
    const replicas = await Promise.all([installed.startReplica(), installed.startReplica()]);
    const { 'ca.crt': caBundle } = await installed.secret();
    for (const [at, kind] of ['mutating', 'validating'].entries()) {
      const patch = Object.entries({
        'clientConfig/service/port': replicas[at].port,
        'clientConfig/caBundle': caBundle,
        'rules/0/apiGroups': ['example.com'],
      });
      const path = `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/zz-patchguard`;
      const body = patch.map(([pointer, value]) => ({ op: 'add', path: `/webhooks/0/${pointer}`, value }));
      succeeded(await cluster.call('PATCH', path, body, { 'content-type': 'application/json-patch+json' }));
    }
    const stuck = await widget();
    const probe = () =>
      stuck
        .controller('prober', { dryRun: 'All' })
        .merge({ metadata: { annotations: { 'patchguard.io/probe': 'a' } } });
    await expect.poll(async () => (await probe()).warning).toMatch(/ mutate .* validate /);

    // 12 denials of one write that has two findings, and 5 writes that land.
    const lock = lockOn(await stuck.person('kubectl-label').merge({ metadata: { labels: { a: '1', b: '2' } } }));
    await times(12, () =>
      stuck
        .controller('denied')
        .merge({ metadata: { ...lock, labels: { a: null, b: null } }, spec: { size: 2, backup: null } }),
    );
    const landed = await times(5, () => widget());
    for (const object of landed) succeeded(await object.drop('logged', 'backup'));
    const stored = async () => (await recordsIn(cluster)).map(({ spec }) => spec.count).sort((a, b) => a - b);
    await expect.poll(stored).toEqual([1, 1, 1, 1, 1, 12, 12]);

    const sum = async (...labels) =>
      (await Promise.all(replicas.map((each) => each.metric(...labels)))).reduce((a, b = 0) => (a ?? 0) + b);
    const byHook = await Promise.all(
      ['mutate', 'validate'].map((stage) => sum('patchguard_findings_total', ':logged"', stage)),
    );
    expect([await sum('patchguard_findings_total', ':logged"'), byHook]).toEqual([10, [5, 5]]);
    await Promise.all(replicas.map((each) => each.stop()));
    for (const { name } of landed) expect(await cluster.events('default', name)).toHaveLength(1);

    const logs = replicas.map(({ stdout }) => scratchFile('log', stdout));
    for (const run of [cli, (...args) => patchguard([...args, ...logs, logs[0]])]) {
      const [json, table, markdown, html, findings] = await Promise.all(
        [
          ['report', '--output=json'],
          ['report'],
          ['report', '--output=markdown'],
          ['report', '--output=html'],
          ['findings'],
        ].map(async (args) => (await run(...args)).stdout),
      );
      const { wouldDeny, cases, controllers } = JSON.parse(json);
      expect([wouldDeny, controllers.map((each) => each.wouldDeny)]).toEqual([17, [12, 5]]);
      expect(cases.map(({ writes, wouldDeny }) => `${writes} ${wouldDeny}`)).toEqual(['12 12', '12 12', '5 5']);
      const outcomes = '12 writes were denied. Dry-run mode let through 5 that enforce mode would deny.';
      for (const text of [table, markdown]) expect(text).toContain(outcomes);
      expect(findings.match(/(?<=(logged|denied) +)\d+/g).sort()).toEqual(['1', '1', '1', '1', '1', '12', '12']);
      const page = await opened(html);
      expect(await page.locator('main > p').first().textContent()).toContain(outcomes);
      const summaries = await page.locator('section > details > summary').allTextContents();
      expect(summaries.map((text) => text.match(/\d+ writes were denied|would deny \d+/)[0])).toEqual([
        '12 writes were denied',
        '12 writes were denied',
        'would deny 5',
      ]);
    }
  });

  test('show above each restore command the very values that it puts back', async () => {
    const cluster = await sharedCluster();
    const { cli, widget, startReplicas } = await chartCluster(cluster, helm, {
      policy: { rules: { overwrite: 'off' } },
    });
    const [replica] = await startReplicas(1);
    const objects = [await widget(), await widget()];
    for (const [object, bucket] of [
      [objects[0], 'first'],
      [objects[0], 'second'],
      [objects[1], 'other'],
    ]) {
      const set = await object.person('kubectl-patch').merge({ spec: { size: 1, backup: { bucket, token: null } } });
      succeeded(await object.controller('faulty').merge({ metadata: lockOn(set), spec: { size: 2, backup: null } }));
    }
    await expect
      .poll(async () =>
        (await recordsIn(cluster))
          .filter(({ spec }) => spec.writer.endsWith('faulty'))
          .map(({ spec }) => spec.count)
          .sort(),
      )
      .toEqual([1, 2]);
    const ids = replica
      .findings()
      .filter(({ user }) => user.endsWith('faulty'))
      .map(({ id }) => id);

    const restored = [];
    const page = await opened((await cli('report', '--output=html', '--show-values')).stdout);
    for (const at of [0, 2]) {
      const id = ids[at];
      await page.evaluate((to) => location.assign(`#search=${to}`), id);
      const object = objects[at >> 1];
      await expect
        .poll(() => page.locator('details details summary').allTextContents())
        .toEqual([expect.stringContaining(object.name)]);
      const [diff, command] = [
        await page.locator('del').allTextContents(),
        await page.locator('article .command code').textContent(),
      ];
      expect((await patchguard([...command.split(' ').slice(1), '--apply'])).code).toBe(0);
      const { bucket } = (await object.read()).spec.backup;
      expect(diff).toEqual(['- spec.backup:', `-   bucket: ${bucket}`]);
      restored.push(bucket);
      succeeded(await object.person('kubectl-patch').merge({ spec: { backup: null } }));
    }
    expect(restored).toEqual(['second', 'other']);
  });
});
