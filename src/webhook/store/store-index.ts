import { type JsonObject, objectField, textField } from '../../engine/fields/json.js';
import type { StoreApi } from '../../io/store/store-api.js';
import type { EvictionKey } from '../../io/store/store-resource.js';
import { evictionKeyOf } from '../../io/store/store-resource.js';

export interface IndexEntry extends EvictionKey {
  readonly name: string;
  readonly resourceVersion: string;
}

export interface Room {
  readonly records: number;
  readonly bytes: number;
}

const goesBefore = (a: IndexEntry, b: IndexEntry): boolean => (a.rank - b.rank || a.time - b.time) < 0;

/** What the store holds, from all replicas, without any values. A watch keeps it current. */
export class StoreIndex {
  private readonly api: StoreApi;
  private readonly saw?: (metadata: JsonObject) => void;
  private readonly entries = new Map<string, IndexEntry>();
  private bytes = 0;
  private isCurrent = false;

  constructor(api: StoreApi, saw?: (metadata: JsonObject) => void) {
    this.api = api;
    this.saw = saw;
  }

  get used(): Room {
    return { records: this.entries.size, bytes: this.bytes };
  }

  /** Lists the store anew if the last watch has ended. */
  async refresh(): Promise<void> {
    if (this.isCurrent) return;
    this.entries.clear();
    this.bytes = 0;
    let version = '';
    for await (const { items, resourceVersion } of this.api.list('metadata')) {
      for (const item of items) this.note(objectField(item, 'metadata'));
      version = resourceVersion;
    }
    this.isCurrent = true;
    void this.follow(version);
  }

  has(name: string): boolean {
    return this.entries.has(name);
  }

  note(metadata: JsonObject): void {
    const name = textField(metadata, 'name');
    const resourceVersion = textField(metadata, 'resourceVersion');
    const entry = { name, resourceVersion, ...evictionKeyOf(metadata) };
    this.forget(name);
    this.entries.set(name, entry);
    this.bytes += entry.bytes;
    this.saw?.(metadata);
  }

  forget(name: string): void {
    this.bytes -= this.entries.get(name)?.bytes ?? 0;
    this.entries.delete(name);
  }

  /** A record that has expired, or else the first to go from a store that is past its bounds. */
  surplus(room: Room, notBefore: number): IndexEntry | undefined {
    const isOver = this.entries.size > room.records || this.bytes > room.bytes;
    let first: IndexEntry | undefined;
    for (const entry of this.entries.values()) {
      if (entry.time < notBefore) return entry;
      if (isOver && (!first || goesBefore(entry, first))) first = entry;
    }
    return first;
  }

  /** The next record to delete so that this one fits. It is `full` where only higher ranks could make the room. */
  inTheWayOf(name: string, { rank, bytes }: EvictionKey, room: Room): IndexEntry | 'full' | undefined {
    const own = this.entries.get(name);
    let extraRecords = this.entries.size + (own ? 0 : 1) - room.records;
    let extraBytes = this.bytes + bytes - (own?.bytes ?? 0) - room.bytes;
    if (extraRecords <= 0 && extraBytes <= 0) return undefined;
    let first: IndexEntry | undefined;
    for (const entry of this.entries.values()) {
      if (entry === own || entry.rank > rank) continue;
      extraRecords--;
      extraBytes -= entry.bytes;
      if (!first || goesBefore(entry, first)) first = entry;
    }
    return extraRecords > 0 || extraBytes > 0 ? 'full' : first;
  }

  private async follow(version: string): Promise<void> {
    try {
      for await (const { isDeleted, object } of this.api.watch(version)) {
        if (isDeleted) this.forget(textField(object.metadata, 'name'));
        else this.note(objectField(object, 'metadata'));
      }
    } catch {
      // The next list reports what is wrong.
    }
    this.isCurrent = false;
  }
}
