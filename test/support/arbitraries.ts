import fc from 'fast-check';
import { edited, reviewOf, stored } from './objects.js';

const put = (holder, key, value) =>
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
const copy = (value) => JSON.parse(JSON.stringify(value));

// Few keys, so that edits meet; and among them all that are special to JavaScript, to pointers or to paths.
const key = fc.constantFrom(
  'a',
  'b',
  'c',
  'd',
  'type',
  'conditions',
  'constructor',
  '__proto__',
  'x/y~z',
  'p.q',
  '',
  '0',
);
const scalar = fc.constantFrom('x', 'y', '', 0, 1, 2, true, false);

export function values(leaf = scalar) {
  return fc.letrec((tie) => ({
    map: fc.array(fc.tuple(key, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
    keyed: fc
      .uniqueArray(fc.tuple(fc.constantFrom('m', 'n', 'o', 'p q'), tie('map')), {
        selector: ([name]) => name,
        maxLength: 4,
      })
      .map((items) => items.map(([name, fields]) => ({ ...fields, name }))),
    value: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'value' },
      leaf,
      tie('map'),
      tie('keyed'),
      fc.array(leaf, { maxLength: 4 }),
    ),
  }));
}

function containers(value) {
  return typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(containers)] : [];
}
const pick = (items, choice) => items[choice % items.length];
const statusHalf = ({ status }) => [status];

const edit = (kinds, leaf) =>
  fc.record({ kind: fc.constantFrom(...kinds), where: fc.nat(), which: fc.nat(), key, value: values(leaf).value });

function applyEdit(roots, { kind, where, which, key, value }) {
  const holder = pick(containers(roots).slice(1), where);
  const existing = pick(Object.keys(holder), which);
  if (Array.isArray(holder)) {
    if (kind === 'remove') holder.splice(Number(existing), 1);
    if (kind === 'change') holder.reverse();
    if (kind === 'add' && holder[0]?.name) holder.splice(Number(existing), 0, { name: `new-${holder.length}` });
  } else if (kind === 'add') {
    if (!Object.hasOwn(holder, key)) put(holder, key, copy(value));
  } else if (existing !== undefined && existing !== 'name') {
    if (kind === 'remove') delete holder[existing];
    else put(holder, existing, copy(value));
  }
}

// Under the other keys, a list of named items is atomic.
const keyed = Object.fromEntries(
  ['a', 'b', 'c', 'constructor', '__proto__', 'x/y~z', '', '0'].map((name) => [name, 'name']),
);

const ANY_EDIT = ['add', 'change', 'remove', 'remove'];
const manager = fc.constantFrom('creator', 'tuner', 'other', 'other', 'manager', 'helm', 'kubectl-patch');

/** A write to an object that several managers share. `kinds` limits what the write does. */
export function writes({ kinds = ANY_EDIT, leaf = scalar, kind = {}, section = 'spec', inLabels = true } = {}) {
  const mainHalf = ({ metadata, spec, data }) => [spec, data, inLabels ? metadata.labels : {}];
  const bothHalves = (object) => [...mainHalf(object), ...statusHalf(object)];
  const { map } = values(leaf);
  const edits = (allowed) => fc.array(edit(allowed, leaf), { minLength: 1, maxLength: 6 });
  const target = fc.constantFrom(
    [undefined, mainHalf],
    ['status', statusHalf],
    [undefined, bothHalves],
    ['status', bothHalves],
  );
  return fc
    .tuple(map, map, edits(['add']), fc.nat(2), edits(kinds), manager, fc.boolean(), target)
    .map(([content, status, earlier, shared, later, writer, named, [subresource, half]]) => {
      const run = (list, rootsOf) => (object) => list.map((each) => applyEdit(rootsOf(object), each));
      const share = (manifest) =>
        put(manifest, section, Object.fromEntries(Object.entries(copy(content)).slice(0, shared)));
      let before = stored(copy({ ...kind, metadata: { labels: { a: 'x', b: 'y' } }, [section]: content, status }), {
        keyed,
      });
      before = edited(before, share, { keyed, manager: 'gitops', operation: 'Apply' });
      before = edited(before, run(earlier, mainHalf), { keyed, manager: 'tuner' });
      before = edited(before, run(earlier, statusHalf), { keyed, manager: 'tuner', subresource: 'status' });
      const after = edited(before, run(later, half), { keyed, manager: writer, subresource, second: 2 });
      return reviewOf(before, after, { subresource, fieldManager: named ? writer : undefined });
    });
}

/** A review in which a few values, anywhere in the two objects, are any JSON at all. */
export const mangled = fc
  .tuple(
    writes(),
    fc.array(fc.tuple(fc.nat(), fc.nat(), fc.jsonValue({ maxDepth: 2 })), { minLength: 1, maxLength: 6 }),
  )
  .map(([review, swaps]) => {
    const result = copy(review);
    for (const [where, which, value] of swaps) {
      const holder = pick(containers([result.request.object, result.request.oldObject]).slice(1), where);
      put(holder, pick(Object.keys(holder), which) ?? '0', copy(value));
    }
    return result;
  });
