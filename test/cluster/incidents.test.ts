import { beforeAll, describe, expect, inject, test } from 'vitest';
import { objectIn, userOf } from '../support/actors.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import {
  endlessApply,
  OPENSTACK_SPEC,
  outranCache,
  replacedSpec,
  staleMergePatch,
  threeWriteSites,
} from '../support/incidents.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');

describe.skipIf(!kubernetes)('the five incidents', () => {
  let unguarded, dryRun, enforce, repair;
  beforeAll(async () => {
    const cluster = await sharedCluster();
    unguarded = { object: (kind) => objectIn(cluster, 'default', kind) };
    [dryRun, enforce, repair] = await Promise.all([
      guardedNamespace(cluster, 'dry-run', { policy: 'rules: { stale-write: warn }' }),
      guardedNamespace(cluster, 'enforce', { mode: 'enforce' }),
      guardedNamespace(cluster, 'repair', { mode: 'repair' }),
    ]);
  });

  async function play(incident, lane) {
    const object = lane.object(incident.kind);
    const responses = await incident.play(object);
    return { object, responses, last: responses.at(-1) };
  }

  test(replacedSpec.title, async () => {
    expect((await play(replacedSpec, unguarded)).last.body.message).toContain('spec.identityRef: Required value');
    expect((await play(replacedSpec, dryRun)).last).toMatchObject({
      code: 422,
      warning: expect.stringContaining('removes spec.identityRef'),
    });
    expect((await play(replacedSpec, enforce)).last.body).toMatchObject({
      code: 403,
      message: expect.stringContaining(
        'removes spec.identityRef, spec.externalNetwork and spec.managedSubnets (set by kubectl-create)',
      ),
    });
    expect((await play(replacedSpec, repair)).last.body.spec).toEqual({
      ...OPENSTACK_SPEC,
      apiServerFixedIP: '192.0.2.9',
      apiServerPort: 6443,
    });
  });

  test(endlessApply.title, async () => {
    const versions = ({ responses }) => new Set(responses.map(({ body }) => body.metadata.resourceVersion)).size;
    const [audited, stopped] = [await play(endlessApply, dryRun), await play(endlessApply, enforce)];
    expect([versions(await play(endlessApply, unguarded)), versions(audited), versions(stopped)]).toEqual([35, 35, 1]);
    await expect
      .poll(() => dryRun.findings(audited.object, 'write-loop'))
      .toMatchObject([{ reason: 'timestamp-only', count: 13 }]);
    expect(dryRun.findings(audited.object, 'timestamp-only')).toHaveLength(12);
    expect(await dryRun.guard.metric('patchguard_findings_total', 'rule="timestamp-only"')).toBe(35);
    expect(enforce.findings(stopped.object, 'timestamp-only').at(-1).action).toBe('repaired');
  });

  test(staleMergePatch.title, async () => {
    const { object, responses, last } = await play(staleMergePatch, dryRun);
    expect(responses.map(({ code }) => code)).toEqual([409, 409, 409]);
    expect(responses[0].warning).toContain(`another writer got in between: ${userOf('placement')}`);
    expect(responses[0].warning).toMatch(/spec\.failureDomain \(set by placement, whose last write was at 20\d\d-/);
    expect(last.warning).toMatch(/sent this same copy 3 times.*Read the object again before each retry/);
    await expect
      .poll(() => dryRun.findings(object))
      .toMatchObject([{ reason: 'other-writer' }, { reason: 'same-copy' }]);
  });

  test(outranCache.title, async () => {
    const { object, responses } = await play(outranCache, enforce);
    expect(responses.map(({ code }) => code)).toEqual([200, 409]);
    await expect
      .poll(() => enforce.findings(object))
      .toMatchObject([{ reason: 'own-cache', paths: ['status.phase'], owners: ['machine'] }]);
  });

  test(threeWriteSites.title, async () => {
    const { object, responses } = await play(threeWriteSites, enforce);
    expect(responses[0].body.status).toEqual({ phase: 'Registering' });
    expect(responses.filter(({ code }) => code === 409)).toHaveLength(74);
    await expect
      .poll(async () => (await enforce.events(object)).map(({ reason }) => reason).sort())
      .toEqual(['ConflictBurst', 'StatusDiscarded']);
    expect(enforce.findings(object, 'status-discarded')).toMatchObject([
      { paths: ['status.poweredOn', 'status.provisioning'] },
    ]);
    expect(enforce.findings(object, 'conflict-burst')).toMatchObject([
      {
        message: expect.stringContaining(
          `writing the main resource and /status. It sends the same stale copy again and again. Other writers: ${userOf('inventory')}.`,
        ),
      },
    ]);
    expect(
      await enforce.guard.metric('patchguard_findings_total', 'stale-write', 'host-operator'),
    ).toBeGreaterThanOrEqual(74);
  });
});
