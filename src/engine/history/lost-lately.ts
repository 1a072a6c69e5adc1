import type { Change } from '../fields/diff.js';
import { hash, hashValue } from '../fields/hash.js';
import { isZero, type Json } from '../fields/json.js';
import { type Path, pathKey } from '../fields/path.js';
import type { Write } from '../write/write.js';
import { Recent } from './recent.js';

/** A place that had lost its value, and that this write sets again. */
export interface WrittenBack {
  readonly path: Path;
  readonly loser: string;
  /** Undefined where only the store told of the loss. */
  readonly isSameValue: boolean | undefined;
}

/** What a record of the store tells every replica: hashes of an object's uid and of its paths, and no value. */
export interface KnownLoss {
  readonly object: number;
  readonly places: readonly number[];
  readonly loser: string;
}

interface Lost {
  readonly places: Map<number, { readonly loser: string; readonly value?: number }>;
  /** The stored version that the latest write back met. */
  lastWriteBack?: string;
}

const A_DAY = 86_400;
export const PLACES_A_WRITE = 64;

export const placeOf = (path: Path): number => hash(pathKey(path));

/** The places at which each object lost values lately. */
export class LostLately {
  private readonly objects = new Recent<Lost>(10_000);

  note(write: Write, losses: readonly { readonly path: Path; readonly value: Json }[], now: number): void {
    const places = this.placesOf(hash(write.identity), now);
    for (const { path, value } of losses.slice(0, PLACES_A_WRITE))
      places.set(placeOf(path), { loser: write.update.user, value: hashValue(value) });
  }

  learn({ object, places, loser }: KnownLoss, now: number): void {
    const known = this.placesOf(object, now);
    for (const place of places) if (!known.has(place)) known.set(place, { loser });
  }

  add(write: Write, now: number): { writtenBack?: WrittenBack[]; lastWriteBack?: string } {
    const lost = this.objects.size > 0 ? this.objects.get(hash(write.identity), now) : undefined;
    if (!lost) return {};
    const writtenBackBy = ({ path: changed, before, after, parent }: Change): WrittenBack | [] => {
      if (after === undefined || !isZero(before)) return [];
      // What was emptied is filled again member by member.
      const isMember = !lost.places.has(placeOf(changed)) && isZero(parent.before);
      const path = isMember ? changed.slice(0, -1) : changed;
      const known = lost.places.get(placeOf(path));
      if (!known) return [];
      const isSameValue =
        known.value === undefined ? undefined : known.value === hashValue(isMember ? parent.after : after);
      return { path, loser: known.loser, isSameValue };
    };
    const writtenBack = write.changes.flatMap(writtenBackBy);
    if (writtenBack.length > 0) lost.lastWriteBack = write.stored.resourceVersion;
    return { writtenBack, lastWriteBack: writtenBack.length > 0 ? undefined : lost.lastWriteBack };
  }

  private placesOf(object: number, now: number): Lost['places'] {
    const { places } = this.objects.touch(object, now, A_DAY, () => ({ places: new Map() }));
    if (places.size > 2 * PLACES_A_WRITE) places.clear();
    return places;
  }
}
