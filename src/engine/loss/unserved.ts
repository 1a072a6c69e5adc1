import { stepOf } from '../fields/fields-v1.js';
import { isObject, type Json, type JsonObject, objectField, textField } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { Schema } from '../shape/schema.js';
import { schemaBelow } from '../shape/shape.js';
import { areaOf } from '../write/halves.js';
import type { Write } from '../write/write.js';
import type { Loss } from './loss.js';

const subsets = new WeakMap<Schema, WeakMap<Schema, boolean>>();

/** Every field of one version is a field of the other too, so no conversion has renamed any. */
function isSubset(part: Schema | undefined, whole: Schema | undefined): boolean {
  if (!part || part === whole) return true;
  if (!whole) return false;
  const known = subsets.get(part) ?? new WeakMap<Schema, boolean>();
  if (!known.has(whole)) {
    subsets.set(part, known.set(whole, true)); // a schema may refer to itself
    const fieldsFit = [...(part.fields ?? [])].every(([name, inner]) => isSubset(inner, whole.fields?.get(name)));
    known.set(whole, fieldsFit && isSubset(part.items, whole.items) && isSubset(part.entries, whole.entries));
  }
  return known.get(whole) === true;
}

/** The topmost claims on fields that `schema` lacks. */
function unknownTo(schema: Schema | undefined, node: JsonObject, path: Path): Path[] {
  if (!schema) return [];
  return Object.entries(node).flatMap(([key, child]) => {
    const step = stepOf(key);
    if (step === undefined || !isObject(child) || (path.length === 0 && step === 'metadata')) return [];
    const below = schemaBelow(schema, step);
    const isUnknown = !below && typeof step === 'string' && schema.fields !== undefined && !schema.isOpen;
    return isUnknown ? [[...path, step]] : unknownTo(below, child, [...path, step]);
  });
}

/** A conversion webhook carries such fields in an annotation, which nobody owns. */
function mayCarryThem({ stored }: Write): boolean {
  return Object.keys(objectField(stored.metadata, 'annotations')).some(
    (key) => stored.ownership.at(['metadata', 'annotations', key]).claims.length === 0,
  );
}

/**
 * With `conversion: None`, a write through a version that lacks a field erases it. The API server prunes both
 * objects before any hook, so only another version's claim on the field is left to tell.
 */
export function unservedLosses(write: Write): Loss[] {
  const { shape, stored, update } = write;
  const apiVersion = textField(update.before, 'apiVersion');
  const isOtherVersion = (entry: Json): boolean => textField(entry, 'apiVersion') !== apiVersion;
  if (!stored.managedFields.some(isOtherVersion) || write.changes.length === 0) return [];
  const { schema } = shape;
  if (!schema) return [];
  const parent = { before: update.before, after: update.after, changes: [] };
  const losses = stored.entries
    .filter((entry) => entry.apiVersion !== apiVersion && isSubset(schema, shape.schemaIn(entry.apiVersion)))
    .flatMap(({ manager, fields }) =>
      unknownTo(schema, fields, []).map(
        (path): Loss => ({
          path,
          area: areaOf(path),
          value: null,
          how: 'overwritten',
          sign: 'unserved',
          claimant: manager,
          parent,
          isProtected: false,
        }),
      ),
    );
  return losses.length > 0 && mayCarryThem(write) ? [] : losses;
}
