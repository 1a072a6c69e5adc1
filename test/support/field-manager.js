// How the API server keeps managedFields, for a custom kind whose schema declares only `spec`, `status` and its keyed
// lists. test/cluster/fixtures.test.ts holds it to the real one. A trail is a path of FieldsV1 keys in one string.
// Unlike the real one, it leaves a map that an apply prunes bare as `{}`, where the server makes it null.
const SEPARATOR = '\0';
const METADATA = `${SEPARATOR}f:metadata`;
const OWNED_METADATA = ['labels', 'annotations', 'finalizers', 'ownerReferences'];
/** The keys of each list that is not atomic. A set has none. */
const KEYED = { '.metadata.finalizers': [], '.metadata.ownerReferences': ['uid'], '.spec.parts': ['name'] };

const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const isEmpty = (value) => Object.keys(value ?? {}).length === 0;
const parentOf = (trail) => trail.slice(0, trail.lastIndexOf(SEPARATOR));
const keyOf = (trail) => trail.slice(trail.lastIndexOf(SEPARATOR) + 1);

/** The part of an object that can be owned. An update loses its empty metadata before ownership is worked out. */
function ownable({ apiVersion, kind, metadata, ...content }, { keepEmpty = false } = {}) {
  const keys = OWNED_METADATA.filter((key) => metadata[key] && (keepEmpty || !isEmpty(metadata[key])));
  return { ...content, metadata: Object.fromEntries(keys.map((key) => [key, metadata[key]])) };
}

/** A list stays keyed once managedFields names its items, so a test has to say so only once. */
function listsIn(fields, path = '', lists = new Map()) {
  for (const [key, inner] of Object.entries(fields)) {
    if (key.startsWith('k:') && !lists.has(path)) lists.set(path, Object.keys(JSON.parse(key.slice(2))));
    if (key.startsWith('v:')) lists.set(path, []);
    listsIn(inner, key.startsWith('f:') ? `${path}.${key.slice(2)}` : `${path}[]`, lists);
  }
  return lists;
}

/** Returns what reads a value as a tree. A node without `children` is owned whole. */
function readerFor(entries, { atomic = [], keyed = {} }) {
  const lists = new Map(Object.entries(KEYED));
  for (const { fieldsV1 } of entries) listsIn(fieldsV1, '', lists);
  const given = new Map(Object.entries(keyed).map(([name, keys]) => [name, [keys].flat().sort()]));

  function itemKey(item, keys) {
    if (keys.length === 0) return `v:${JSON.stringify(item)}`;
    return `k:${JSON.stringify(Object.fromEntries(keys.map((key) => [key, item[key]])))}`;
  }

  return function read(value, trail = '', path = '', name = undefined) {
    const depth = path.startsWith('.metadata.') ? '.metadata.'.length : 1;
    const node = { value, trail, name, declared: name !== undefined && !path.includes('.', depth) };
    if (atomic.includes(name) || path === '.metadata.ownerReferences[]') return node;
    if (isMap(value)) {
      const present = Object.keys(value).filter((key) => value[key] !== undefined);
      node.children = present.map((key) => read(value[key], `${trail}${SEPARATOR}f:${key}`, `${path}.${key}`, key));
    }
    const keys = Array.isArray(value) && (given.get(name) ?? lists.get(path));
    if (keys && value.every((item) => keys.every((key) => isMap(item) && key in item))) {
      node.declared = true;
      node.children = value.map((item) => read(item, trail + SEPARATOR + itemKey(item, keys), `${path}[]`));
    }
    return node;
  };
}

function nodesOf({ children = [] }, nodes = new Map()) {
  for (const child of children) nodesOf(child, nodes.set(child.trail, child));
  return nodes;
}

/** A map or keyed list does not change when its content does. */
function imprint(node) {
  if (node?.children) return Array.isArray(node.value) ? 'list' : 'map';
  return JSON.stringify(node?.value);
}

function trailsOf(fields, trail = '', trails = []) {
  if (trail && (isEmpty(fields) || '.' in fields)) trails.push(trail);
  for (const key of Object.keys(fields)) if (key !== '.') trailsOf(fields[key], trail + SEPARATOR + key, trails);
  return trails;
}

/** `{}` says that a node is owned, and so does `.` in a node that has children. */
function fieldsOf(trails) {
  const owned = new Set(trails);
  const nodes = new Map([['', {}]]);
  const nodeAt = (trail) => {
    if (!nodes.has(trail)) {
      const parent = nodeAt(parentOf(trail));
      if (owned.has(parentOf(trail))) parent['.'] ??= {};
      parent[keyOf(trail)] = {};
      nodes.set(trail, parent[keyOf(trail)]);
    }
    return nodes.get(trail);
  };
  for (const trail of owned) nodeAt(trail);
  return nodes.get('');
}

function withAncestors(trails, counts = () => true) {
  const all = new Set(trails);
  for (const trail of trails) for (let up = parentOf(trail); up; up = parentOf(up)) if (counts(up)) all.add(up);
  return all;
}

function assemble({ value }, children, contentOf) {
  if (Array.isArray(value)) return children.map(contentOf);
  return Object.fromEntries(children.map((child) => [child.name, contentOf(child)]));
}

function filtered(node, keeps) {
  if (!node.children) return node.value;
  const kept = node.children.filter(({ trail }) => keeps(trail));
  return assemble(node, kept, (child) => filtered(child, keeps));
}

/** The manifest's items take its order. Others' items keep their places, which the real merge may shift. */
function merged(live, sent) {
  if (!sent.children || imprint(live) !== imprint(sent)) return sent.value;
  const [had, sends] = [live, sent].map(({ children }) => new Map(children.map((child) => [child.trail, child])));
  const queue = [...sent.children];
  const children = [...new Map([...had, ...sends])].map(([trail, child]) => (sends.has(trail) ? queue.shift() : child));
  return assemble(sent, children, (child) =>
    sends.has(child.trail) ? merged(had.get(child.trail), child) : child.value,
  );
}

function changed(object, change) {
  const copy = JSON.parse(JSON.stringify(object));
  change(copy);
  return copy;
}

/** `change` edits what this manager applied last. What it leaves out goes, unless another manager owns that too. */
function applied(before, change, read, mine, others) {
  const live = read(ownable(before));
  const reach = withAncestors(mine);
  const last = filtered(live, (trail) => trail === METADATA || reach.has(trail));
  const manifest = JSON.parse(JSON.stringify(changed(last, change)));
  const sent = read(ownable(manifest, { keepEmpty: true }));
  const claimed = [...nodesOf(sent).values()]
    .filter(({ declared, children, value }) => !declared || !children || (isMap(value) && isEmpty(value)))
    .map(({ trail }) => trail);

  const whole = read(merged(live, sent));
  const nodes = nodesOf(whole);
  const isDeclared = (trail) => nodes.get(trail)?.declared;
  const [had, held] = [mine, [...claimed, ...others]].map((trails) => withAncestors(trails, isDeclared));
  const { metadata, ...content } = filtered(whole, (trail) => held.has(trail) || !had.has(trail));
  const unowned = Object.entries({ ...before.metadata, ...manifest.metadata }).filter(
    ([key]) => !OWNED_METADATA.includes(key),
  );
  const { apiVersion, kind } = before;
  const after = { apiVersion, kind, metadata: { ...Object.fromEntries(unowned), ...metadata }, ...content };
  return { after: JSON.parse(JSON.stringify(after)), claimed };
}

/** Ownership never moves in the half that the API server is about to reset. Metadata is in neither half. */
function ignoredBy(subresource, entries) {
  const under = (key) => (trail) => trail.split(SEPARATOR, 2)[1] === key;
  if (subresource === 'status') return under('f:spec');
  return entries.some((entry) => entry.subresource === 'status') ? under('f:status') : () => false;
}

const rank = ({ operation, time = '', manager, subresource = '' }) => [operation, time, manager, subresource].join(' ');

/** The object after one write, as the mutating hook sees it. An apply is forced. */
export function written(before, change, { manager, operation, subresource, time, ...schema }) {
  const entries = before.metadata.managedFields ?? [];
  const read = readerFor(entries, schema);
  const owned = new Map(entries.map((entry) => [entry, trailsOf(entry.fieldsV1)]));
  const own = entries.find(
    (entry) => entry.manager === manager && entry.operation === operation && entry.subresource === subresource,
  );
  const others = entries.filter((entry) => entry !== own).flatMap((entry) => owned.get(entry));
  const { after, claimed } =
    operation === 'Apply'
      ? applied(before, change, read, owned.get(own) ?? [], others)
      : { after: changed(before, change) };

  const was = nodesOf(read(ownable(before)));
  const is = nodesOf(read(ownable(after, { keepEmpty: operation === 'Apply' })));
  const ignored = ignoredBy(subresource, entries);
  const counts = (trail) => trail !== METADATA && !ignored(trail);
  const moves = (trail) => imprint(was.get(trail)) !== imprint(is.get(trail)) && counts(trail);
  for (const [entry, trails] of owned) {
    owned.set(
      entry,
      trails.filter((trail) => !moves(trail)),
    );
  }

  const set = [...is.keys()].filter(moves);
  // An update is stamped if it sets something, and an apply if it changes anything.
  const stamped = set.length > 0 || (claimed && [...was.keys()].some(moves));
  if (stamped || claimed) {
    const entry = { manager, operation, apiVersion: before.apiVersion, fieldsType: 'FieldsV1', ...own };
    owned.set(
      { ...entry, ...(stamped && { time }), ...(subresource && { subresource }) },
      claimed?.filter(counts) ?? [...(owned.get(own) ?? []), ...set],
    );
    owned.delete(own);
  }
  after.metadata.managedFields = [...owned]
    .filter(([, trails]) => trails.length > 0)
    .map(([entry, trails]) => ({ ...entry, fieldsV1: fieldsOf(trails) }))
    .sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  return after;
}
