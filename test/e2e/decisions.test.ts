import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { NAMESPACE } from '../../scripts/install-manifest.js';
import { objectIn, times, userOf } from '../support/actors.js';
import { chartCluster, SPEC } from '../support/chart-cluster.js';
import { startControlPlane, succeeded } from '../support/control-plane.js';
import { startGuard } from '../support/guard-process.js';
import { OpenStackCluster } from '../support/kinds.js';
import { clobber } from '../support/objects.js';
import { until } from '../support/processes.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes, helm } = inject('tools');
const POLICIES = `/apis/patchguard.io/v1/namespaces/${NAMESPACE}/policies`;
const manifest = (name, spec) => ({ apiVersion: 'patchguard.io/v1', kind: 'Policy', metadata: { name }, spec });
const inState = (replicas, state) => Promise.all(replicas.map((each) => each.metric('patchguard_decisions', state)));

describe.skipIf(!kubernetes || !helm)('decisions', { timeout: 180_000 }, () => {
  test('lead from enforcing on the first day to answered cases, through the chart and its RBAC', async () => {
    const cluster = await sharedCluster();
    const { cli, cases, widget, startReplicas } = await chartCluster(cluster, helm, {
      policy: { mode: 'enforce', blockAt: 'protected' },
    });
    const replicas = await startReplicas(2);
    const followed = (count) => expect.poll(() => inState(replicas, 'active')).toEqual([count, count]);
    const codes = async (writer, key) => {
      const object = await widget();
      return (await times(2, () => object.drop(writer, key))).map(({ code }) => code);
    };

    const cloud = objectIn(cluster, 'default', OpenStackCluster);
    await cloud.person().create({ spec: { identityRef: { name: 'cloud' } } });
    expect((await cloud.controller('faulty').merge({ spec: { identityRef: null } })).code).toBe(403);
    const fleet = await times(3, () => widget());
    for (const member of fleet)
      expect([(await member.drop('faulty', 'backup')).code, (await member.drop('healthy', 'request')).code]).toEqual([
        200, 200,
      ]);
    const [faulty, healthy] = await until(async () => {
      const open = await cases('--kind=Widget');
      return (
        open.length === 2 &&
        open.every(({ objects }) => objects === 3) &&
        open.sort((a, b) => a.user.localeCompare(b.user))
      );
    });
    expect((await cli('explain', faulty.id)).stdout).toMatch(/bucket: \(masked\).*token: \(masked\)/s);
    expect((await cli('explain', faulty.id, '--show-values')).stdout).toContain('bucket: nightly');

    const { stdout } = await cli('allow', healthy.id, '--reason', 'it consumes requests');
    expect(await cluster.kubectl(['apply', '-f', '-'], stdout)).toMatchObject({ code: 0, stderr: '' });
    const { stdout: applied, stderr } = await cli('protect', faulty.id, '--apply');
    expect(applied).toContain(
      `kubectl --kubeconfig ${cluster.kubeconfig} -n ${NAMESPACE} delete policies.patchguard.io `,
    );
    await followed(2);
    expect(await cases('--kind=Widget')).toEqual([]);
    expect([
      await codes('faulty', 'backup'),
      await codes('healthy', 'request'),
      await codes('another', 'backup'),
    ]).toEqual([
      [403, 403],
      [200, 200],
      [200, 200],
    ]);
    expect((await cluster.kubectl(['get', 'policies.patchguard.io', '-n', NAMESPACE])).stdout).toMatch(
      /\["spec.request"\] +it consumes requests/,
    );

    const [, restore] = /patchguard (restore .*)/.exec(stderr);
    expect((await cli(...restore.split(' '), '--apply')).code).toBe(0);
    for (const member of fleet) expect((await member.read()).spec.backup).toEqual(SPEC.backup);

    const [, wayOut] = /patchguard (allow \w+ --for 1h --apply)$/.exec(
      (await fleet[0].drop('faulty', 'backup')).body.message,
    );
    await until(async () => (await cli(...wayOut.replace('1h', '5s').split(' '))).code === 0);
    await followed(3);
    expect((await fleet[0].drop('faulty', 'backup')).code).toBe(200);
    await followed(2);
    expect([await inState(replicas, 'expired'), await codes('faulty', 'backup')]).toEqual([
      [1, 1],
      [403, 403],
    ]);

    const create = (spec) => cluster.call('POST', POLICIES, manifest('wrong', spec));
    for (const spec of [
      { expires: 'soon' },
      { protect: [{ against: ['theft'] }] },
      { allow: [{ rules: ['spec-clober'] }] },
    ])
      expect((await create(spec)).code).toBe(422);
    succeeded(await create({ allow: [{ user: ['another'], paths: ['spec.backup'] }] }));
    await expect.poll(() => inState(replicas, 'broken')).toEqual([1, 1]);
    expect([replicas[0].stderr, await codes('faulty', 'backup')]).toEqual([
      expect.stringContaining('wrong: allow[0].user: unknown key'),
      [403, 403],
    ]);

    // kubectl apply prunes a key that has no value, and this one would then allow everyone.
    const blank =
      'apiVersion: patchguard.io/v1\nkind: Policy\nmetadata: { name: blank }\nspec:\n  allow:\n  - users:\n    paths: [spec.backup]';
    expect((await cluster.kubectl(['apply', '-n', NAMESPACE, '-f', '-'], blank)).code).toBe(0);
    await expect.poll(() => inState(replicas, 'broken')).toEqual([2, 2]);
    expect(await codes('faulty', 'backup')).toEqual([403, 403]);

    succeeded(await cluster.call('DELETE', POLICIES));
    await followed(0);
    expect(await codes('faulty', 'backup')).toEqual([200, 200]);
    expect((await cases('--kind=Widget')).map(({ user }) => user)).toContain(userOf('faulty'));

    // Replicas read only so many decisions, and one past that would do nothing.
    onTestFinished(() => cluster.call('DELETE', POLICIES)); // more than a roll-back can read at once
    const bulky = { reason: 'x'.repeat(60_000), allow: [{ users: ['nobody'] }] };
    for (let at = 0; at < 70; at++) succeeded(await cluster.call('POST', POLICIES, manifest(`bulky-${at}`, bulky)));
    expect(await cli('protect', faulty.id, '--apply', '--reason', 'y'.repeat(60_000))).toMatchObject({
      code: 2,
      stdout: '',
    });
  });

  test('outlast the API server, and a replica that starts without it blocks nothing until it is back', async () => {
    const cluster = await startControlPlane(kubernetes, { kinds: [] });
    const start = () =>
      startGuard({ mode: 'enforce', args: ['--kubeconfig', cluster.kubeconfig, '--policies', NAMESPACE] });
    const verdicts = (guard) =>
      Promise.all(
        ['allowed', 'later', 'other'].map(
          async (user) => (await guard.review('mutate', clobber({}, { user }))).allowed,
        ),
      );
    const allow = (user) => cluster.call('POST', POLICIES, manifest(user, { allow: [{ users: [user] }] }));

    const running = await start();
    expect(await verdicts(running)).toEqual([false, false, false]); // with no CRD there are none to wait for
    await chartCluster(cluster, helm, {});
    await until(async () => (await allow('allowed')).code === 201);
    await expect.poll(() => verdicts(running)).toEqual([true, false, false]);

    await cluster.stopApiServer();
    const newcomer = await start();
    expect([await verdicts(running), await verdicts(newcomer)]).toEqual([
      [true, false, false],
      [true, true, true],
    ]);
    expect([
      await running.metric('patchguard_decisions_read'),
      await newcomer.metric('patchguard_decisions_read'),
    ]).toEqual([1, 0]);
    expect(newcomer.stderr).toContain('nothing is blocked until the decisions are read');

    await cluster.startApiServer();
    await until(async () => (await allow('later')).code === 201);
    for (const guard of [running, newcomer]) await expect.poll(() => verdicts(guard)).toEqual([true, true, false]);
  });
});
