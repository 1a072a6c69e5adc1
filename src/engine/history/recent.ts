import { LRUCache } from 'lru-cache';

const SWEEP_EVERY_MS = 1000;

/** A map bounded in entries and in age. Time is an argument, so that a replay ages it as a live run would. */
export class Recent<Value> {
  private readonly entries: LRUCache<number, { value: Value; expires: number }>;
  private sweptAt = 0;

  constructor(max: number) {
    this.entries = new LRUCache({ max });
  }

  get size(): number {
    return this.entries.size;
  }

  get(key: number, now: number): Value | undefined {
    const entry = this.entries.peek(key);
    return entry && entry.expires >= now ? entry.value : undefined;
  }

  /** The value for the key, made if there is none, and kept for `seconds` from now. */
  touch(key: number, now: number, seconds: number, make: () => Value): Value {
    const expires = now + seconds * 1000;
    const entry = this.entries.get(key);
    if (entry && entry.expires >= now) {
      entry.expires = expires;
      return entry.value;
    }
    this.forgetExpired(now);
    const value = make();
    this.entries.set(key, { value, expires });
    return value;
  }

  private forgetExpired(now: number): void {
    if (Math.abs(now - this.sweptAt) < SWEEP_EVERY_MS) return;
    this.sweptAt = now;
    while ((this.entries.rvalues().next().value?.expires ?? now) < now) this.entries.pop();
  }
}

/** Appends to a list that keeps only its last `max` items. */
export function keepLast<Item>(items: Item[], item: Item, max: number): void {
  items.push(item);
  if (items.length > max) items.shift();
}
