// The planted finalizer must never hold a deletion up.
import { setTimeout as sleep } from 'node:timers/promises';
import { field, type Json, type JsonObject, objectField } from '../../engine/fields/json.js';
import type { PatchOperation } from '../../engine/fields/json-patch.js';
import { parseExact, stringifyExact } from '../../engine/fields/json-text.js';
import { PLANT } from '../replay/suite-guard.js';
import type { Etcd } from './etcd.js';
import { finalizersOf } from './plants.js';

const MAX_CONFLICTS = 20;
const DELETION_WAIT_MS = 5000;

const isDeleting = (object: Json | undefined): boolean =>
  field(field(object, 'metadata'), 'deletionTimestamp') !== undefined;

/** A copy from before the deletion still has the finalizer, and the API server would refuse to take it back. */
export function keepUprooted(stored: Json | undefined, object: Json | undefined): PatchOperation[] {
  const at = finalizersOf(object).indexOf(PLANT.key);
  return isDeleting(stored) && at >= 0 ? [{ op: 'remove', path: `/metadata/finalizers/${at}` }] : [];
}

/** Takes the finalizer off in etcd, so that the object goes just as it would have with no plant. */
export async function uproot(etcd: Etcd, key: string): Promise<void> {
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
    const found = await etcd.get(key);
    const stored = found && (parseExact(found.text) as JsonObject);
    if (!found || !finalizersOf(stored).includes(PLANT.key)) return;
    const left = finalizersOf(stored).filter((each) => each !== PLANT.key);
    const metadata = { ...objectField(stored, 'metadata'), finalizers: left.length > 0 ? left : undefined };
    const isGone = left.length === 0 && isDeleting(stored);
    if (await etcd.put(key, isGone ? undefined : stringifyExact({ ...stored, metadata }), found.revision)) return;
  }
  throw new Error(`the planted finalizer of ${key} could not be taken off`);
}

/** For a DELETE that names a resourceVersion, which must stand until the deletion has begun. It may yet be denied. */
export async function uprootOnceDeleting(etcd: Etcd, key: string): Promise<void> {
  for (const deadline = Date.now() + DELETION_WAIT_MS; Date.now() < deadline; await sleep(1)) {
    // The suite may have ended, and stopped its etcd.
    const found = await etcd.get(key).catch(() => undefined);
    if (!found) return;
    if (isDeleting(parseExact(found.text))) return uproot(etcd, key);
  }
}
