// Objects and reviews with managedFields, kept as the API server keeps them, for tests and benchmarks that run none.
const isMap = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const SEPARATOR = '\n';

/** The FieldsV1 key of each child, or undefined for a value that is owned whole. */
function children(value, name, atomic) {
  if (atomic.includes(name)) return undefined;
  if (isMap(value)) return Object.entries(value).map(([key, inner]) => [`f:${key}`, inner, key]);
  if (!Array.isArray(value)) return undefined;
  if (name === 'finalizers') return value.map((item) => [`v:${JSON.stringify(item)}`, item]);
  const key = ['uid', 'name', 'type'].find((candidate) => value.every((item) => isMap(item) && candidate in item));
  return key && value.map((item) => [`k:${JSON.stringify({ [key]: item[key] })}`, item]);
}

function leavesOf(object, atomic) {
  const leaves = new Map();
  const visit = (value, name, trail) => {
    const inner = children(value, name, atomic);
    if (inner?.length)
      for (const [key, child, childName] of inner) visit(child, childName, [...trail, JSON.stringify(key)]);
    else leaves.set(trail.join(SEPARATOR), JSON.stringify(value));
  };
  const { apiVersion, kind, metadata = {}, ...content } = object;
  for (const [key, value] of Object.entries(content)) visit(value, key, [JSON.stringify(`f:${key}`)]);
  for (const key of ['labels', 'annotations', 'finalizers', 'ownerReferences']) {
    if (Object.keys(metadata[key] ?? {}).length > 0) visit(metadata[key], key, ['"f:metadata"', `"f:${key}"`]);
  }
  return leaves;
}

function treeOf(trails) {
  const tree = {};
  for (const trail of trails) {
    let node = tree;
    for (const key of trail.split(SEPARATOR).map((quoted) => JSON.parse(quoted))) {
      node[key] ??= {};
      node = node[key];
    }
  }
  return tree;
}

function trailsOf(node, trail = []) {
  const keys = Object.keys(node).filter((key) => key !== '.');
  return keys.length > 0
    ? keys.flatMap((key) => trailsOf(node[key], [...trail, JSON.stringify(key)]))
    : [trail.join(SEPARATOR)];
}

export const timeAt = (second) => new Date(Date.UTC(2026, 0, 1, 10, 0, second)).toISOString().replace('.000', '');

/** The object after `change`, in which the writer owns what it set. `atomic` names fields that are owned whole. */
export function edited(
  before,
  change,
  { manager = 'controller', subresource, operation = 'Update', atomic = [], second = 1 } = {},
) {
  const after = JSON.parse(JSON.stringify(before));
  change(after);
  const [was, is] = [leavesOf(before, atomic), leavesOf(after, atomic)];
  const set = [...is]
    .filter(([trail, value]) => was.get(trail) !== value && !(value === '{}' && !was.has(trail)))
    .map(([trail]) => trail);
  const entries = (before.metadata.managedFields ?? []).map((entry) => ({
    entry,
    trails: trailsOf(entry.fieldsV1).filter((trail) => is.has(trail) && is.get(trail) === was.get(trail)),
  }));
  if (set.length > 0) {
    const at = entries.findIndex(({ entry }) => entry.manager === manager && entry.subresource === subresource);
    const kept = at < 0 ? [] : entries.splice(at, 1)[0].trails;
    const entry = { manager, operation, apiVersion: before.apiVersion, time: timeAt(second), fieldsType: 'FieldsV1' };
    entries.push({ entry: { ...entry, ...(subresource && { subresource }) }, trails: [...kept, ...set] });
  }
  const owning = entries.filter(({ trails }) => trails.length > 0);
  after.metadata.managedFields = owning.map(({ entry, trails }) => ({ ...entry, fieldsV1: treeOf(trails) }));
  return after;
}

/** A stored object, all of it owned by `manager`; its status through the status subresource, by `statusManager`. */
export function stored(fields, { manager = 'creator', statusManager = 'provider', ...options } = {}) {
  const { apiVersion = 'example.com/v1', kind = 'Widget', metadata, status, ...content } = fields;
  const blank = {
    apiVersion,
    kind,
    metadata: { name: 'lab', namespace: 'default', uid: 'uid-1', resourceVersion: '10' },
  };
  const fill = (object) => Object.assign(object, content, { metadata: { ...object.metadata, ...metadata } });
  const created = edited(blank, fill, { ...options, manager, second: 0 });
  const addStatus = (object) => Object.assign(object, { status });
  return status
    ? edited(created, addStatus, { ...options, manager: statusManager, subresource: 'status', second: 0 })
    : created;
}

export function reviewOf(oldObject, object, { user = 'writer', fieldManager, subresource, dryRun = false } = {}) {
  const [version, group = ''] = oldObject.apiVersion.split('/').reverse();
  const { kind, metadata } = oldObject;
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: {
      uid: 'request-1',
      kind: { group, version, kind },
      resource: { group, version, resource: `${kind.toLowerCase()}s` },
      subResource: subresource,
      name: metadata.name,
      namespace: metadata.namespace,
      operation: 'UPDATE',
      userInfo: { username: user },
      object,
      oldObject,
      dryRun,
      options: { apiVersion: 'meta.k8s.io/v1', kind: 'UpdateOptions', fieldManager },
    },
  };
}

/** The review of one write. With `named`, the request says who its field manager is. */
export function writeOf(before, change, { named, ...options } = {}) {
  return reviewOf(before, edited(before, change, options), {
    ...options,
    fieldManager: named ? options.manager : undefined,
  });
}

export const condition = (type, status = 'True', second = 0) => ({ type, status, lastTransitionTime: timeAt(second) });
export const withVersion = (object, version) => ({
  ...object,
  metadata: { ...object.metadata, resourceVersion: `${version}` },
});

/** A controller sets one field and drops another's subtree, `spec.network`. */
export function clobber(metadata, options) {
  const before = stored({ metadata, spec: { size: 1, zone: 'a', network: { vpc: 'main' } } });
  return writeOf(
    before,
    ({ spec }) => {
      spec.size = 2;
      delete spec.network;
    },
    options,
  );
}
