import { METADATA_CONTENT } from '../fields/diff.js';
import { equal, field, isContainer, isObject, type Json, type JsonObject, without } from '../fields/json.js';
import { counterpart } from '../fields/managed-fields.js';
import type { Edit } from './edit.js';

/** A write that changes no content and no ownership. */
export interface NoOp {
  /** The keys of metadata that differ only as empty from absent. */
  readonly empties: readonly string[];
  readonly timesMoved: boolean;
}

// A PUT may leave these out, and the API server fills them in after the mutating hook.
const FILLED_IN = ['resourceVersion', 'uid', 'generation', 'creationTimestamp', 'namespace', 'selfLink'];

function withoutNulls(item: Json): Json {
  return isObject(item) ? Object.fromEntries(Object.entries(item).filter(([, value]) => value !== null)) : item;
}

/** Labels, annotations, finalizers or ownerReferences as the API server reads them back from storage. */
function asReadBack(section: Json | undefined): Json | undefined {
  if (isContainer(section) && Object.keys(section).length === 0) return undefined;
  return Array.isArray(section) ? section.map(withoutNulls) : (section ?? undefined);
}

/** The half that the API server is sure to reset. Anything else has to be equal. */
function ignoredKeys(write: Edit): string[] {
  if (write.progress !== 'proposed') return [];
  if (write.update.subresource === 'status') return ['spec'];
  return write.update.subresource === '' && write.statusFate === 'discarded' ? ['status'] : [];
}

// Stricter than the diff, to which `{}`, null and absent are alike: outside metadata they are stored differently.
function sameContent(write: Edit, was: JsonObject, is: JsonObject): boolean {
  const skipped = [...FILLED_IN, ...METADATA_CONTENT, 'managedFields'];
  if (!equal(without(was, skipped), without(is, skipped))) return false;
  if (!METADATA_CONTENT.every((key) => equal(asReadBack(was[key]), asReadBack(is[key])))) return false;
  const ignored = ['metadata', ...ignoredKeys(write)];
  const { before, after } = write.update;
  return equal(without(before, ignored), without(after, ignored));
}

function sameOwnership({ stored, incoming }: Edit): boolean {
  const untimed = (entry: JsonObject | undefined) => entry && without(entry, ['time']);
  return (
    stored.managedFields.length === incoming.managedFields.length &&
    stored.entries.length === incoming.entries.length &&
    stored.entries.every((entry) => equal(untimed(entry.source), untimed(counterpart(entry, incoming.entries)?.source)))
  );
}

/** Undefined for a write that changes something, and for one that the API server will itself see as no change. */
export function findNoOp(write: Edit): NoOp | undefined {
  const { stored, incoming } = write;
  const was = stored.metadata;
  const is = incoming.metadata;
  if (write.changes.length > 0 || !isObject(was) || !isObject(is)) return undefined;
  const empties = METADATA_CONTENT.filter((key) => !equal(field(was, key), field(is, key)));
  const timesMoved = incoming.entries.some((entry) => entry.time !== counterpart(entry, stored.entries)?.time);
  const wasStored = write.progress === 'stored' && incoming.resourceVersion !== stored.resourceVersion;
  if (empties.length === 0 && !timesMoved && !wasStored) return undefined;
  return sameOwnership(write) && sameContent(write, was, is) ? { empties, timesMoved } : undefined;
}
