import { expect, test } from 'vitest';
import { engine, patched, repairing, verdictOf, withObject } from '../support/engine.js';
import { condition, stored, writeOf } from '../support/objects.js';

function repaired(review) {
  const object = patched(review, engine(repairing(review))(review, 'mutate').patch);
  expect(verdictOf(withObject(review, object))).toEqual([]);
  return object;
}
const fieldsOf = (object, manager) =>
  object.metadata.managedFields.find((entry) => entry.manager === manager)?.fieldsV1;
const parts = (names) => [...names].map((name) => ({ name }));

test.each([
  ['abcde', 'xycz', 'abxycdez'],
  ['abcde', 'dxyb', 'adexybc'],
  ['abc', 'xy', 'abcxy'],
])('items of %s, left as %s, go back after their old neighbours: %s', (from, to, expected) => {
  const review = writeOf(stored({ spec: { parts: parts(from) } }), ({ spec }) =>
    Object.assign(spec, { parts: parts(to) }),
  );
  expect(repaired(review).spec.parts).toEqual(parts(expected));
});

test('a field goes back into its item when items go back before that one', () => {
  const before = stored(
    {
      spec: { size: 1, parts: [{ name: 'a' }, { name: 'b', env: parts('xy'), 'a/b~c': { d: 1 } }] },
    },
    { keyed: { env: 'name' } },
  );
  const review = writeOf(before, (object) =>
    Object.assign(object, { spec: { size: 2, parts: [{ name: 'b', env: parts('y') }] } }),
  );
  expect(repaired(review).spec).toEqual({ ...before.spec, size: 2 });
});

test('a whole map goes back, with the entry that owned it', () => {
  const before = stored({ metadata: { labels: { a: '1' }, finalizers: ['x/y'] } });
  const after = repaired(
    writeOf(before, (object) => {
      Object.assign(object.metadata, { labels: undefined, finalizers: undefined });
      object.spec = { size: 1 };
    }),
  );
  expect(after.metadata).toMatchObject({ labels: { a: '1' }, finalizers: ['x/y'] });
  expect(after.metadata.managedFields).toContainEqual(before.metadata.managedFields[0]);
});

test("an atomic list goes back to its old owner alone, or the next loss would pass as the writer's own", () => {
  const options = { subresource: 'status' };
  const before = stored({ status: { conditions: [condition('Ready'), condition('Synced')] } });
  const after = repaired(
    writeOf(before, ({ status }) => Object.assign(status, { seen: 'yes', conditions: [condition('Mine')] }), options),
  );
  expect(fieldsOf(after, 'provider')).toEqual({ 'f:status': { '.': {}, 'f:conditions': {} } });
  expect(fieldsOf(after, 'controller')).toEqual({ 'f:status': { 'f:seen': {} } });
});

test.each([
  ['a path through __proto__', JSON.parse('{"size": 1, "__proto__": {"a": 1}}'), { size: 2 }],
  ['an atomic list that holds new items', { ports: [1, 2, 3] }, { ports: [9] }],
])('%s cannot be repaired exactly, and is denied', (_name, from, to) => {
  const review = writeOf(stored({ spec: { ...from, ref: 'r' } }), (object) => Object.assign(object, { spec: to }));
  expect(engine('{ mode: repair, protect: [{ paths: [spec.ref] }] }')(review, 'mutate')).toMatchObject({
    denial: expect.stringContaining('This write cannot be repaired.'),
    patch: undefined,
    findings: expect.toSatisfy((findings) => findings.every(({ action }) => action === 'denied')),
  });
});
