import { expect, test } from 'vitest';
import { Metrics } from '../../src/webhook/sinks/metrics.js';
import { engine } from '../support/engine.js';
import { clobber } from '../support/objects.js';

const [finding] = engine()(clobber()).findings;
const by = (user, object = {}) => ({ ...finding, user, object: { ...finding.object, ...object } });
const many = (length, make) => Array.from({ length }, (_, index) => make(index));

async function seriesOf(findings) {
  const metrics = new Metrics();
  for (const each of findings) metrics.countFinding(each);
  const values = async (name) => (await metrics.registry.getSingleMetric(name).get()).values;
  const [counts, times] = await Promise.all(
    ['patchguard_findings_total', 'patchguard_last_finding_timestamp_seconds'].map(values),
  );
  expect(counts.reduce((sum, { value }) => sum + value, 0)).toBe(findings.length);
  return { counts, times };
}

test("a controller in 5,000 namespaces keeps its name, and leaves room for the next writer's namespace", async () => {
  const flood = many(5000, (index) => by('flood', { namespace: `tenant-${index}` }));
  const { counts } = await seriesOf([...flood, by('next', { namespace: 'prod' }), flood[0]]);
  expect([counts[0], ...counts.slice(250)]).toMatchObject([
    { value: 2, labels: { writer: 'flood', namespace: 'tenant-0' } },
    { value: 4750, labels: { writer: 'flood', namespace: 'other', kind: finding.object.kind } },
    { value: 1, labels: { writer: 'next', namespace: 'prod' } },
  ]);
});

test('the namespace goes first, then the kind, then the writer', async () => {
  const { counts, times } = await seriesOf(many(2500, (index) => by(`user-${index}`, { namespace: 'prod' })));
  const folded = counts.map(({ labels }) => Object.keys(labels).filter((name) => labels[name] === 'other'));
  expect([...new Set(folded.map(String))]).toEqual(['', 'namespace', 'kind,namespace', 'kind,writer,namespace']);
  expect(counts.length + times.length).toBe(2002);
});

test('an error has its time, and a warning that was only logged has none', async () => {
  const { times } = await seriesOf([finding, { ...finding, severity: 'warning' }]);
  expect(times).toMatchObject([{ value: Date.parse(finding.time) / 1000, labels: { severity: 'error' } }]);
});
