import { expect, test } from 'vitest';
import { mistakeBehind } from '../../src/engine/cases/mistakes.js';
import { addTallies, tallyOf, totalsOf } from '../../src/engine/findings/tally.js';
import { age, caseTable } from '../../src/tools/views/case-list.js';
import { engine } from '../support/engine.js';
import { clobber, timeAt } from '../support/objects.js';

const [loss] = engine()(clobber()).findings;

test.each([
  [{ manager: 'manager' }, /In Go with controller-runtime, .*client\.MergeFrom/],
  [{ manager: 'OpenAPI-Generator' }, /In Python, call patch_namespaced/],
  [{ manager: 'main', sets: ['metadata.annotations["kopf.zalando.org/last-handled"]'] }, /In Python/],
  [{ manager: 'fabric8-kubernetes-client' }, /In Java with fabric8, .*edit/],
  [{ manager: 'node-fetch' }, /In JavaScript, call patchNamespaced/],
  [{ manager: 'kubectl-replace' }, /^Use kubectl apply --server-side/],
  [{ manager: 'helm' }, /into the chart/],
  [{ manager: 'argocd-controller', rule: 'overwrite' }, /ignoreDifferences/],
  [
    { manager: '', user: 'system:serviceaccount:argocd:argocd-application-controller', rule: 'deletion' },
    /Prune=false/,
  ],
  [{ manager: '', rule: 'deletion' }, /^Delete only what you created/],
  [{ manager: '', rule: 'deletion', reason: 'after-denial' }, /in place of deleting\.$/],
  [{ manager: 'manager', rule: 'recreate' }, /^Change the object in place.*CreateOrPatch/],
  [{ manager: 'strimzi-cluster-operator' }, /^Send a patch that holds only the fields that you change\.$/],
  [{ rule: 'constructor', hint: 'Its own hint.' }, /^Its own hint\.$/],
])('the fix for %j', (differences, fix) => {
  expect(mistakeBehind({ ...loss, ...differences }).fix).toMatch(fix);
});

test('an age reads as in kubectl', () => {
  const seconds = [-5, 119, 120, 330, 630, 10_799, 12_600, 30_000, 180_000, 800_000, 800 * 86_400];
  expect(seconds.map((each) => age(each * 1000)).join(' ')).toBe('0s 119s 2m 5m30s 10m 179m 3h30m 8h 2d2h 9d 2y70d');
});

test('the table fits any terminal, and cuts nothing where there is none', () => {
  const path = `spec.${'deep.'.repeat(30)}leaf`;
  const view = {
    ...{ id: '0123456789', state: 'blocking', severity: 'error', rule: 'spec-clobber', objects: 4, writes: 1440 },
    ...{ user: `system:serviceaccount:kamaji-system:${'long-'.repeat(20)}\u001b`, kind: 'OpenStackCluster' },
    ...{ paths: [path], time: timeAt(0) },
  };
  const table = (width?) => caseTable([view], Date.parse(timeAt(300)), width);
  for (let width = 30; width < 300; width++)
    for (const line of table(width)) expect(line.length).toBeLessThanOrEqual(width);
  expect(table(80)).toEqual([
    'ID          STATE     USER                   WRITES  LAST  WHAT',
    '0123456789  blocking  kamaji-system/long-l…  1440    5m    removes spec.deep.de…',
  ]);
  expect(table()[1]).toContain('long-\\u001b');
  expect(table()[1]).toContain(path);
});

test('a record of the store knows how many of its writes were denied or repaired, past the ids that it keeps', () => {
  const actions = [...Array(40).fill('denied'), 'repaired', 'repaired', 'logged'];
  const tallies = actions.map((action, at) =>
    tallyOf({ ...loss, id: `${at}`, time: timeAt(at), stage: 'mutate', action }),
  );
  expect(totalsOf(tallies.reduce(addTallies))).toEqual({ writes: 43, landed: 1, denied: 40, repaired: 2 });
});
