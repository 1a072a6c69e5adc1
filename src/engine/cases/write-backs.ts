import { LRUCache } from 'lru-cache';
import { hash } from '../fields/hash.js';
import { blamed } from '../findings/case-id.js';
import type { StoredFinding } from '../findings/finding.js';
import { type ObjectReference, objectLabel } from '../findings/finding.js';
import { isRemovalRule } from '../policy/vocabulary.js';

const WRITTEN_BACK = 'written-back';

/** A lost value that another user set again. */
export interface WriteBack {
  /** Of the loss, or where that was not read, of the `written-back` finding. */
  readonly id: string;
  /** Who lost it. */
  readonly user: string;
  readonly manager: string;
  readonly object: ObjectReference;
  readonly path: string;
  /** The field managers whose value it was. */
  readonly owners: readonly string[];
  readonly by: string;
}

const MAX_LOSSES = 100_000;
const MAX_WRITE_BACKS = 20_000;

/** Joins `written-back` findings to their losses, in whatever order they are read. */
export class WriteBacks {
  isComplete = true;
  private readonly losses = new LRUCache<number, Pick<WriteBack, 'id' | 'manager' | 'owners'>>({ max: MAX_LOSSES });
  private readonly found = new Map<number, WriteBack>();

  add(finding: StoredFinding): void {
    const { id, rule, manager, owners, object, paths } = finding;
    const { user } = blamed(finding);
    for (const path of isRemovalRule(rule) || finding.reason === 'same-value' ? paths : []) {
      const key = hash(user, object.uid, objectLabel(object), path);
      if (rule !== WRITTEN_BACK) this.losses.set(key, { id, manager, owners });
      else if (this.found.size >= MAX_WRITE_BACKS) this.isComplete = false;
      else this.found.set(key, { id, user, manager: '', object, path, owners: [], by: finding.user });
    }
  }

  all(): WriteBack[] {
    return [...this.found].map(([key, writeBack]) => ({ ...writeBack, ...this.losses.get(key) }));
  }
}
