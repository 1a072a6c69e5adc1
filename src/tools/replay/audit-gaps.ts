import jsonPatch from 'fast-json-patch';
import type { Change } from '../../engine/fields/diff.js';
import { field, isObject, type Json, textField } from '../../engine/fields/json.js';
import { counterpart } from '../../engine/fields/managed-fields.js';
import { isItem, type Path } from '../../engine/fields/path.js';
import type { Write } from '../../engine/write/write.js';
import type { AuditEntry } from './audit-entry.js';

/** A merge patch reaches a path if it spells out the way there, or replaces something on the way. */
function mergeReaches(patch: Json | undefined, [step, ...rest]: Path): boolean {
  if (step === undefined || isItem(step) || !isObject(patch)) return true;
  if (Object.hasOwn(patch, step)) return mergeReaches(patch[step], rest);
  return '$patch' in patch || '$retainKeys' in patch || `$deleteFromPrimitiveList/${step}` in patch;
}

function operationReaches(operation: Json, path: Path): boolean {
  if (textField(operation, 'op') === 'test') return false;
  const pointers = [textField(operation, 'path'), ...(field(operation, 'from') ? [textField(operation, 'from')] : [])];
  return pointers.some((pointer) => {
    const tokens = pointer.split('/').slice(1, path.length + 1);
    return tokens.every((token, at) => isItem(path[at]) || jsonPatch.unescapePathComponent(token) === path[at]);
  });
}

function isExplained({ path, after }: Change, { stored, incoming }: Write, { request, manager }: AuditEntry): boolean {
  const reached = Array.isArray(request)
    ? request.some((operation) => operationReaches(operation, path))
    : mergeReaches(request, path);
  if (reached) return true;
  // An apply prunes what it no longer mentions. What nobody owns was set by the API server or by a webhook.
  if (after === undefined) {
    return stored.ownership.at(path).entries.some((entry) => entry.manager === manager && entry.operation === 'Apply');
  }
  return incoming.tracked && incoming.ownership.at(path).claims.length === 0;
}

/**
 * Whether another write may lie between two logged versions. resourceVersions are not consecutive, so unless the
 * request names the version that it started from, every difference has to be one that the request accounts for.
 */
export function hidesAnotherWrite(write: Write, entry: AuditEntry): boolean {
  const { stored, incoming, update } = write;
  if (update.before.apiVersion !== update.after.apiVersion) return true;
  if (entry.basedOn) return entry.basedOn !== stored.resourceVersion;

  const generations =
    Number(field(incoming.metadata, 'generation') ?? 0) - Number(field(stored.metadata, 'generation') ?? 0);
  if (generations > (entry.subresource === 'status' ? 0 : 1)) return true;
  if (field(stored.metadata, 'deletionTimestamp') !== field(incoming.metadata, 'deletionTimestamp')) return true;
  const anotherWrote = incoming.entries.some(
    (other) => other.manager !== entry.manager && other.time !== counterpart(other, stored.entries)?.time,
  );
  return (
    anotherWrote || (entry.verb === 'patch' && !write.differences.every((change) => isExplained(change, write, entry)))
  );
}
