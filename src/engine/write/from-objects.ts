import { equal, field, isObject, type Json, type JsonObject, objectField, textField, without } from '../fields/json.js';
import { managedFieldsOf } from '../fields/managed-fields.js';
import { splitApiVersion } from '../shape/api-version.js';
import { InputError } from '../text/input-error.js';
import { compareVersions, type Update } from './update.js';

export interface WriteDetails {
  readonly subresource?: string;
  readonly user?: string;
  readonly fieldManager?: string;
}

/** Stands for a controller that owns nothing in the object. */
export const UNNAMED_MANAGER = 'unnamed-writer';

export function asManifest(value: Json | undefined): JsonObject {
  const isNamed =
    textField(value, 'apiVersion') && textField(value, 'kind') && textField(field(value, 'metadata'), 'name');
  if (!isObject(value) || !isNamed)
    throw new InputError('a Kubernetes object needs apiVersion, kind and metadata.name');
  return value;
}

/** The API server moves a Secret's `stringData` into `data` before any webhook sees it. */
function withSecretData(object: JsonObject): JsonObject {
  if (object.apiVersion !== 'v1' || object.kind !== 'Secret' || !isObject(object.stringData)) return object;
  const encoded = Object.entries(object.stringData).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return {
    type: 'Opaque',
    ...without(object, ['stringData']),
    data: { ...objectField(object, 'data'), ...Object.fromEntries(encoded) },
  };
}

/** The update that would turn `before` into `proposed`, with no API server to say who sets what. */
export function updateBetween(before: JsonObject, proposed: JsonObject, details: WriteDetails): Update {
  const stored = objectField(before, 'metadata');
  let metadata = objectField(proposed, 'metadata');
  // An edited export carries the old managedFields, which say nothing of this write.
  if (equal(stored.managedFields, metadata.managedFields)) metadata = without(metadata, ['managedFields']);
  // A later export is no lagging cache.
  if (compareVersions(textField(metadata, 'resourceVersion'), textField(stored, 'resourceVersion')) > 0) {
    metadata = without(metadata, ['resourceVersion']);
  }
  const after = { ...withSecretData(proposed), metadata };
  const { group, version } = splitApiVersion(textField(before, 'apiVersion'));
  const kind = textField(before, 'kind');
  const needsName = managedFieldsOf(before).length > 0 && managedFieldsOf(after).length === 0;
  return {
    before: withSecretData(before),
    after,
    group,
    version,
    kind,
    resource: `${group}/${kind}`,
    subresource: details.subresource ?? '',
    namespace: textField(stored, 'namespace'),
    name: textField(stored, 'name'),
    user: details.user ?? '',
    fieldManager: details.fieldManager ?? (needsName ? UNNAMED_MANAGER : ''),
    dryRun: false,
  };
}

/** The DELETE or the CREATE of one object. */
export function wholeWrite(operation: Update['operation'], object: JsonObject, details: WriteDetails): Update {
  const update = updateBetween(object, object, details);
  const isNamed = details.fieldManager !== undefined || operation === 'deletion';
  const fieldManager = isNamed ? (details.fieldManager ?? '') : UNNAMED_MANAGER;
  return { ...update, operation, after: update.before, subresource: '', fieldManager };
}
