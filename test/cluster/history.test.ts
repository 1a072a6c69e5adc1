import { beforeAll, describe, expect, inject, test } from 'vitest';
import { times, userOf } from '../support/actors.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { Gadget, Widget } from '../support/kinds.js';
import { condition } from '../support/objects.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');

describe.skipIf(!kubernetes)('the explaining rules on a real API server', () => {
  let cluster, lane;
  beforeAll(async () => {
    cluster = await sharedCluster();
    lane = await guardedNamespace(cluster, 'audit', { mode: 'enforce' });
  });

  async function created(kind = Widget, fields = { spec: { replicas: 3 } }) {
    const object = lane.object(kind);
    await object.person().create(fields);
    return object;
  }

  /** Findings arrive in order, so once a later one is in, none for `object` is still on its way. */
  async function settledRules(object) {
    const marker = await created();
    await marker.controller('marker').merge({ status: { sent: 'wrongly' } });
    await expect
      .poll(() => lane.findings(marker))
      .toMatchObject([{ rule: 'status-discarded', paths: ['status.sent'] }]);
    return lane.findings(object).map(({ rule }) => rule);
  }

  test('a fight is found between /scale and the main resource, at zero too', async () => {
    const widget = await created();
    await times(8, (turn) =>
      turn % 2
        ? widget.controller('gitops').merge({ spec: { replicas: 3 } })
        : widget.controller('autoscaler').merge({ spec: { replicas: 0 } }, '/scale'),
    );
    await expect
      .poll(() => lane.findings(widget))
      .toMatchObject([
        {
          rule: 'field-fight',
          paths: ['spec.replicas'],
          user: userOf('autoscaler'),
          owners: [userOf('gitops')],
          object: { kind: 'Widget' },
        },
      ]);
  });

  test("the API server's retries of racing patches are neither a loop nor a fight", async () => {
    const widget = await created();
    await widget.controller('prober').merge({ status: { conditions: [condition('Ready')] } }, '/status');
    const calls = () => lane.guard.metric('patchguard_review_duration_seconds_count', 'validate');
    const before = await calls();
    const restamps = times(12, (turn) =>
      widget.controller('prober').merge({ status: { conditions: [condition('Ready', 'True', turn + 1)] } }, '/status'),
    );
    const racers = Array.from({ length: 8 }, (_, racer) =>
      times(10, (turn) => widget.controller(`racer-${racer}`).merge({ spec: { [`slot${racer}`]: turn + 1 } })),
    );
    await Promise.all([restamps, ...racers]);
    expect((await calls()) - before).toBeGreaterThan(120); // 92 writes
    expect(await settledRules(widget)).toEqual([]);
  });

  test('conflicts do not add up across an object that is made anew', async () => {
    const widget = lane.object(Widget);
    await times(3, async () => {
      const { body: copy } = await widget.person().create({ spec: { size: 1 } });
      await widget.controller('other').merge({ spec: { size: 2 } });
      await times(3, () => widget.controller('slow').put(copy));
      await widget.person().delete();
    });
    expect(await settledRules(widget)).not.toContain('conflict-burst');
  });

  test('status-discarded is silent without a status subresource, and for a write that omits status', async () => {
    const gadget = await created(Gadget);
    await gadget.controller('provider').merge({ status: { phase: 'Up' } });
    await gadget.controller('provider').merge({ status: { phase: 'Down' } });
    const widget = await created();
    await widget.controller('provider').merge({ status: { phase: 'Up' } }, '/status');
    await widget
      .controller('provider')
      .update((object) => Object.assign(object, { spec: { replicas: 4 }, status: undefined }));
    expect([await settledRules(gadget), await settledRules(widget)]).toEqual([[], []]);
  });

  test.each([['apply'], ['apply', '--server-side', '--field-manager=mine'], ['replace']])(
    'status-discarded is silent for kubectl %s of an export',
    async (...command) => {
      const widget = await created();
      await widget.controller('provider').merge({ status: { phase: 'Up' } }, '/status');
      const exported = { ...(await widget.read()), metadata: { name: widget.name } };
      await widget.controller('provider').merge({ status: { phase: 'Down' } }, '/status');
      expect((await cluster.kubectl(['-n', 'audit', ...command, '-f', '-'], JSON.stringify(exported))).code).toBe(0);
      expect(await settledRules(widget)).toEqual([]);
    },
  );
});
