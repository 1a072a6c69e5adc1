import type { Parent } from '../fields/diff.js';
import { isContainer, isZero, type Json } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { Area } from '../write/halves.js';

/** What suggests a loss that a plain diff would not show. docs/losses.md has a reason for each. */
export type Sign = 'atomic-item' | 'hollowed' | 'embedded' | 'defaulted' | 'unserved';

export interface Loss {
  readonly path: Path;
  readonly area: Area;
  readonly value: Json;
  /** `overwritten`: most of a list is gone, or a subtree became something else. Only the writer could merge the two. */
  readonly how: 'removed' | 'emptied' | 'overwritten' | 'replaced';
  /** What the write puts in its place. */
  readonly left?: Json;
  readonly sign?: Sign;
  /** Its owner, where no path of this API version leads to it. */
  readonly claimant?: string;
  readonly parent: Parent;
  /** It is, or holds, a protected path. */
  readonly isProtected: boolean;
}

/** No path leads to the value in the object, so nothing can put it back. */
export function isOutOfReach(loss: Loss): loss is Loss & { sign: 'embedded' | 'unserved' } {
  return loss.sign === 'embedded' || loss.sign === 'unserved';
}

/** A map or list with something in it. Metadata's items are references, not content. */
export function isSubtree(loss: Loss): boolean {
  return loss.area !== 'metadata' && loss.how !== 'overwritten' && isContainer(loss.value) && !isZero(loss.value);
}

export function inMetadata({ path }: Loss, section: string): boolean {
  return path[0] === 'metadata' && path[1] === section;
}

/** Finalizers and ownerReferences decide when an object is deleted, so nobody gets the benefit of the doubt. */
export function governsDeletion(loss: Loss): boolean {
  return inMetadata(loss, 'finalizers') || inMetadata(loss, 'ownerReferences');
}
