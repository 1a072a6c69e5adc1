import { expect, inject, test } from 'vitest';
import { times } from '../support/actors.js';
import { guardedNamespace } from '../support/guarded-namespace.js';
import { Widget } from '../support/kinds.js';
import { sharedCluster } from '../support/shared-cluster.js';

const { kubernetes } = inject('tools');
const KIB = [20, 20, 60, 60, 60, 100, 100, 200];
const WRITES_AN_OBJECT = 30;

// The hooks fail closed, so a call that is reset reaches the writer as a 500.
test.skipIf(!kubernetes)('every one of many large repairs is stored', { timeout: 240_000 }, async () => {
  const cluster = await sharedCluster();
  const lane = await guardedNamespace(cluster, 'lab', {
    mode: 'repair',
    policy: 'protect: [{ paths: [spec.network] }]',
    stdio: ['ignore', 'ignore', 'pipe'],
  });

  async function clobberOften(kib) {
    const object = lane.object(Widget);
    const network = { routes: 'x'.repeat(kib * 1024) };
    await object.person().create({ spec: { size: 1, zone: 'a', tier: 'gold', network } });
    return times(WRITES_AN_OBJECT, async (turn) => {
      const { code, body } = await object.controller('careless').merge({ spec: { turn, network: null } });
      if (code !== 200) return body.message;
      return body.spec.turn === turn && body.spec.network?.routes === network.routes ? 'repaired' : 'lost';
    });
  }

  const outcomes = (await Promise.all(KIB.map(clobberOften))).flat();
  expect(outcomes.filter((outcome) => outcome !== 'repaired')).toEqual([]);
});
