import { LRUCache } from 'lru-cache';
import { listField, textField } from '../../engine/fields/json.js';
import type { Finding } from '../../engine/findings/finding.js';
import type { Update } from '../../engine/write/update.js';

/** The next call of the same test, on a busy machine. */
const SOON_MS = 2000;

/** Tests take an object's finalizers off and then delete it. Only the deletion shows that this was no loss. */
export class CleanUps {
  /** By uid, the stored version that last lost a finalizer. */
  private readonly loosened = new LRUCache<string, { version: string; at: number }>({ max: 10_000 });
  private readonly deleted = new Set<string>();

  note({ operation, before, after }: Update, at: number): void {
    const uid = textField(before.metadata, 'uid');
    const last = this.loosened.get(uid);
    if (operation === 'deletion' && last && at - last.at <= SOON_MS) this.deleted.add(`${uid} ${last.version}`);
    if (listField(after.metadata, 'finalizers').length < listField(before.metadata, 'finalizers').length)
      this.loosened.set(uid, { version: textField(before.metadata, 'resourceVersion'), at });
  }

  /** It removed finalizers, did nothing else, and the object was deleted right after. */
  explains({ rule, object, paths, sets }: Finding): boolean {
    const isBare = !sets && paths.every((path) => path.startsWith('metadata.finalizers'));
    return rule === 'metadata-clobber' && isBare && this.deleted.has(`${object.uid} ${object.resourceVersion}`);
  }
}
