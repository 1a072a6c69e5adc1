// Objects and reviews with managedFields, kept as the API server keeps them, for tests and benchmarks that run none.
import { written } from './field-manager.js';

export const WRITER = 'system:serviceaccount:controllers:writer';

export const timeAt = (second) => new Date(Date.UTC(2026, 0, 1, 10, 0, second)).toISOString().replace('.000', '');

/**
 * The object after `change`, in which the writer owns what it set.
 *
 * Maps are owned key by key, except those that `atomic` names. Lists are owned whole, except `spec.parts`, finalizers,
 * ownerReferences and those that `keyed` names, as in `{ env: 'name', ports: ['port', 'protocol'], zones: [] }`.
 *
 * With `operation: 'Apply'`, `change` gets the manifest that this manager applied last, which at first is empty.
 * Applying a value that is already there makes it a co-owner.
 */
export function edited(before, change, { manager = 'controller', operation = 'Update', second = 1, ...options } = {}) {
  return written(before, change, { ...options, manager, operation, time: timeAt(second) });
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

export function reviewOf(oldObject, object, { user = WRITER, fieldManager, subresource, dryRun = false } = {}) {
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

function changed(review, fields) {
  return { ...review, request: { ...review.request, ...fields } };
}

export const deletionOf = (object, options) =>
  changed(reviewOf(object, null, options), { operation: 'DELETE', options: { kind: 'DeleteOptions' } });

export const creationOf = (object, options) =>
  changed(reviewOf(object, object, options), {
    operation: 'CREATE',
    oldObject: null,
    options: { kind: 'CreateOptions' },
  });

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
  const before = stored({ metadata, spec: { tier: 1, zone: 'a', network: { vpc: 'main' } } });
  return writeOf(
    before,
    ({ spec }) => {
      spec.size = 2;
      delete spec.network;
    },
    options,
  );
}
