import { expect, test } from 'vitest';
import { ownersFirst } from '../../src/tools/restore/choose-deleted.js';

function deleted(namespace, name, owner?) {
  const object = { apiVersion: 'example.com/v1', kind: 'Widget', namespace, name };
  const references = owner ? [{ ...object, name: owner }] : [];
  return { finding: { object }, values: [{ path: ['metadata', 'ownerReferences'], value: references }] };
}

test('an object waits for its own owner, and for no namesake in another namespace', () => {
  const tasks = [
    deleted('a', 'x', 'y'),
    deleted('a', 'y'),
    deleted('b', 'y', 'x'),
    deleted('b', 'x', 'top'),
    deleted('', 'top'),
  ];
  const names = ownersFirst(tasks).map((wave) =>
    wave.map(({ finding: { object } }) => `${object.namespace}/${object.name}`),
  );
  expect(names).toEqual([[], ['a/y', '/top'], ['a/x', 'b/x'], ['b/y']]);
});
