import { LRUCache } from 'lru-cache';
import { field, type JsonObject, listField, textField } from '../../engine/fields/json.js';
import type { Finding } from '../../engine/findings/finding.js';

/** The next call of the same test, on a busy machine. */
const SOON_MS = 2000;

/** Tests take an object's finalizers off and then delete it. Only the deletion shows that this was no loss. */
export class CleanUps {
  /** By uid, the stored version that last lost a finalizer. */
  private readonly loosened = new LRUCache<string, string>({ max: 10_000, ttl: SOON_MS });
  private readonly deleted = new Set<string>();

  note({ operation, object, oldObject }: JsonObject): void {
    const before = field(oldObject, 'metadata');
    const after = field(object, 'metadata');
    const uid = textField(before, 'uid');
    if (operation === 'DELETE' && this.loosened.has(uid)) this.deleted.add(`${uid} ${this.loosened.get(uid)}`);
    if (operation === 'UPDATE' && listField(after, 'finalizers').length < listField(before, 'finalizers').length)
      this.loosened.set(uid, textField(before, 'resourceVersion'));
  }

  /** It removed finalizers, did nothing else, and the object was deleted right after. */
  explains({ object, paths, sets }: Finding): boolean {
    const isBare = !sets && paths.every((path) => path.startsWith('metadata.finalizers'));
    return isBare && this.deleted.has(`${object.uid} ${object.resourceVersion}`);
  }
}
