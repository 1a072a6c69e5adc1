import { expect, test } from 'vitest';
import { Metrics } from '../../src/sinks/metrics.js';
import { engine } from '../support/engine.js';
import { clobber } from '../support/objects.js';

test('writers past 2,000 series share one label, and every finding is still counted', async () => {
  const [finding] = engine()(clobber()).findings;
  const metrics = new Metrics();
  for (let index = 0; index < 2500; index++) metrics.countFinding({ ...finding, user: `user-${index}` });
  const { values } = await metrics.registry.getSingleMetric('patchguard_findings_total').get();
  expect(values).toHaveLength(2001);
  expect(values.at(-1)).toMatchObject({ value: 500, labels: { writer: 'other', kind: 'other', rule: 'spec-clobber' } });
});
