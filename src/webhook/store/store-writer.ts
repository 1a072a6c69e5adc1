import { setTimeout as sleep } from 'node:timers/promises';
import { objectField, textField } from '../../engine/fields/json.js';
import type { KnownLoss } from '../../engine/history/lost-lately.js';
import { statusOf } from '../../io/kube/api-error.js';
import type { StoreApi } from '../../io/store/store-api.js';
import { uncountedQuota } from '../../io/store/store-quota.js';
import { mergeRecords, type StoreRecord } from '../../io/store/store-record.js';
import { evictionKeyOf, knownLossIn, readableRecord, toResource } from '../../io/store/store-resource.js';
import { type IndexEntry, type Room, StoreIndex } from './store-index.js';

export interface StoreBounds extends Room {
  readonly ageSeconds: number;
  readonly writesPerSecond: number;
}

export type Removal = 'expired' | 'evicted';

export interface StoreListener {
  removed(why: Removal): void;
  /** Of any replica's record, at the start and whenever it changes. */
  sawLoss?(loss: KnownLoss): void;
}

/** A replica fills this much. The rest is for others' writes that its watch has yet to show. */
const FILL = 0.9;
const MAX_CONFLICTS = 10;
/** The API server learns of a quota's count through a watch. */
const QUOTA_LAG_MS = 100;

/** Merges records into the store, and keeps it within its bounds. Calls that overlap may pass them by a record each. */
export class StoreWriter {
  /** At shutdown, writes are no longer spaced out. */
  hurried = false;
  private readonly api: StoreApi;
  private readonly bounds: StoreBounds;
  private readonly room: Room;
  private readonly index: StoreIndex;
  private readonly listener: StoreListener;
  private nextWrite = 0;
  private listing: Promise<void> | undefined;

  constructor(api: StoreApi, bounds: StoreBounds, listener: StoreListener) {
    this.api = api;
    this.bounds = bounds;
    this.room = { records: Math.floor(FILL * bounds.records), bytes: FILL * bounds.bytes };
    this.index = new StoreIndex(api, (metadata) => {
      const loss = knownLossIn(metadata);
      if (loss) listener.sawLoss?.(loss);
    });
    this.listener = listener;
  }

  get used(): Room {
    return this.index.used;
  }

  /** Returns false where the store is full of records that matter more. */
  async put(name: string, record: StoreRecord): Promise<boolean> {
    await this.refresh();
    for (let conflicts = 0; ; conflicts++) {
      try {
        return await this.merge(name, record, conflicts > 0 || this.index.has(name));
      } catch (error) {
        const quota = uncountedQuota(error);
        if (quota) {
          await this.api.countFor(quota, this.used.records);
          await sleep(QUOTA_LAG_MS);
        }
        // Another replica wrote or deleted it first. A 404 that stays means that the CRD is gone.
        const lostRace = statusOf(error) === 409 || (statusOf(error) === 404 && conflicts === 0);
        if (!(lostRace || quota) || conflicts === MAX_CONFLICTS) throw error;
      }
    }
  }

  /** Deletes one record that is too old or too many, and returns whether there was one. */
  async tidy(): Promise<boolean> {
    await this.refresh();
    const notBefore = Date.now() - this.bounds.ageSeconds * 1000;
    const entry = this.index.surplus(this.room, notBefore);
    if (entry) await this.remove(entry, entry.time < notBefore ? 'expired' : 'evicted');
    return entry !== undefined;
  }

  /** Calls that overlap share one listing. */
  private refresh(): Promise<void> {
    this.listing ??= this.index.refresh().finally(() => {
      this.listing = undefined;
    });
    return this.listing;
  }

  private async merge(name: string, record: StoreRecord, mayExist: boolean): Promise<boolean> {
    // Waiting before the read leaves another replica little time to write in between.
    await this.turn();
    const stored = mayExist ? await this.api.read(name) : undefined;
    // A broken record is written over.
    const known = stored && readableRecord(stored);
    const merged = known ? mergeRecords(known, record) : record;
    const resource = toResource(merged, textField(stored?.metadata, 'resourceVersion'));
    const standing = evictionKeyOf(objectField(resource, 'metadata'));
    for (;;) {
      const obstacle = this.index.inTheWayOf(name, standing, this.room);
      if (obstacle === 'full') return false;
      if (!obstacle) break;
      await this.remove(obstacle, 'evicted');
      await this.turn();
    }
    this.spend();
    this.index.note(objectField(await this.api.write(resource), 'metadata'));
    return true;
  }

  private async remove({ name, resourceVersion }: IndexEntry, why: Removal): Promise<void> {
    await this.turn();
    this.spend();
    try {
      if (await this.api.remove(name, resourceVersion)) this.listener.removed(why);
      this.index.forget(name);
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      // It was written to just now, so it may no longer be the first to go.
      const current = await this.api.read(name);
      if (current) this.index.note(objectField(current, 'metadata'));
    }
  }

  private async turn(): Promise<void> {
    const wait = this.nextWrite - performance.now();
    if (wait > 0 && !this.hurried) await sleep(Math.ceil(wait));
  }

  private spend(): void {
    this.nextWrite = performance.now() + 1000 / this.bounds.writesPerSecond;
  }
}
