import { stored, writeOf } from './objects.js';

const range = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Reviews of two objects of about 3 MiB, the API server's limit. Each loses `spec.network`. */
export function largestReviews() {
  const around = (bulk) =>
    writeOf(stored({ spec: { size: 1, network: { vpc: 'main' }, bulk } }, { keyed: { bulk: 'name' } }), ({ spec }) =>
      Object.assign(spec, { size: 2, network: undefined }),
    );
  return {
    'one long string': around('x'.repeat(3 * 2 ** 20 - 1000)),
    'a keyed list': around(range(28_000, (index) => ({ name: `item-${index}`, value: `value-${index}` }))),
    'many small fields': around(Object.fromEntries(range(105_000, (index) => [`key${index}`, 1]))),
  };
}
