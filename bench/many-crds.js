// Generated CRDs of Cluster API's size. Their field names are random, so that next to nothing can be shared.
import { definitionOf, struct } from '../test/support/definitions.js';

/** CRDs in each group: a few large groups, as for infrastructure providers, and many small ones. */
const GROUP_SIZES = [60, 40, 30, 20, 20, ...Array(8).fill(10), ...Array(10).fill(5)];
/** With their descriptions, about 100 kB of YAML. All are served, where real CRDs also carry retired versions. */
const FIELDS = 300;
const WORDS = 'node pool disk image zone subnet route port host role key policy class health boot drain'.split(' ');

function randomSpec(seed) {
  let state = seed + 1;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const words = (count) => Array.from({ length: count }, () => WORDS[below(WORDS.length)]);
  const fieldName = () => `${words(2).join('')}${below(1000)}`;

  /** A value with `size` fields in it, itself included. */
  function value(size) {
    const description = words(20 + below(30)).join(' ');
    if (size <= 2) return { description, type: 'string', ...(below(10) === 0 && { default: fieldName() }) };
    const properties = { name: { type: 'string' } };
    for (let left = size - 2; left > 0; ) {
      const share = below(3) === 0 ? 1 + below(Math.ceil(left / 2)) : 1;
      properties[fieldName()] = value(share);
      left -= share <= 2 ? 1 : share;
    }
    const [first, second] = Object.keys(properties);
    const rules = below(40) === 0 && {
      'x-kubernetes-validations': [{ rule: `has(self.${first}) || has(self.${second})` }],
    };
    const object = struct(properties, { description, required: ['name'], ...rules });
    if (size > 12 || below(3) > 0) return object;
    return {
      type: 'array',
      maxItems: 10,
      items: object,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
    };
  }
  return value(FIELDS);
}

/** Each `edition` gives the same CRDs other schemas. */
export function manyDefinitions(edition = 0) {
  return GROUP_SIZES.flatMap((size, group) => Array(size).fill(`group${group}.bench.example`)).map((group, at) =>
    definitionOf(group, `Kind${at}`, { v1: randomSpec(1000 * edition + at) }),
  );
}
