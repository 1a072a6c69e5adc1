const OBJECTS = 20;
const WINDOW_MS = 10 * 60_000;

/** Whether findings that are harmless one by one span 20 objects in ten minutes, in whatever order they are read. */
export class Breadth {
  isBroad = false;
  /** By window since 1970, when each object was first and last seen in it. None holds 20, so this stays small. */
  private readonly windows = new Map<number, Map<number, { first: number; last: number }>>();

  add(object: number, time: number): void {
    if (this.isBroad) return;
    const at = Math.floor(time / WINDOW_MS);
    const window = this.windows.get(at) ?? new Map<number, { first: number; last: number }>();
    const { first = time, last = time } = window.get(object) ?? {};
    this.windows.set(at, window.set(object, { first: Math.min(first, time), last: Math.max(last, time) }));
    this.isBroad = window.size >= OBJECTS || this.straddles(at - 1) || this.straddles(at);
    if (this.isBroad) this.windows.clear();
  }

  /** Ten minutes that begin in this window and end in the next. */
  private straddles(at: number): boolean {
    const early = [...(this.windows.get(at) ?? [])];
    const late = [...(this.windows.get(at + 1) ?? [])];
    if (early.length + late.length < OBJECTS) return false;
    return early.some(([, { last: start }]) => {
      const within = [
        ...early.filter(([, { last }]) => last >= start),
        ...late.filter(([, { first }]) => first <= start + WINDOW_MS),
      ];
      return new Set(within.map(([object]) => object)).size >= OBJECTS;
    });
  }
}
