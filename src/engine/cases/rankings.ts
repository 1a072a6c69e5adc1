import { cached } from '../text/collections.js';

export interface Ranked {
  readonly name: string;
  count: number;
  errors: number;
  /** Of the last error that was read, or with none, of the last finding. */
  id?: string;
}

const MAX_ENTRIES = 50_000;
const SHOWN = 5;

const worstFirst = (a: Ranked, b: Ranked): number =>
  b.errors - a.errors || b.count - a.count || (a.name < b.name ? -1 : 1);

/** Counts names, such as objects or paths, for each owner. Past a bound it forgets the rarest ones. */
export class Rankings<Owner> {
  /** Names were forgotten, so counts are lower bounds. */
  approximate = false;
  private readonly byOwner = new Map<Owner, Map<string, Ranked>>();
  private size = 0;
  private limit = MAX_ENTRIES;

  add(owner: Owner, name: string, isError: boolean, id?: string): void {
    const names = cached(this.byOwner, owner, () => new Map<string, Ranked>());
    const entry = names.get(name) ?? { name, count: 0, errors: 0 };
    if (entry.count++ === 0) {
      names.set(name, entry);
      this.size++;
    }
    if (id && (isError || entry.errors === 0)) entry.id = id;
    if (isError) entry.errors++;
    if (this.size > this.limit) this.forgetRarest();
  }

  worst(owner: Owner, count = SHOWN): Ranked[] {
    return [...(this.byOwner.get(owner)?.values() ?? [])].sort(worstFirst).slice(0, count);
  }

  private forgetRarest(): void {
    const share = Math.max(SHOWN, Math.floor(MAX_ENTRIES / 2 / this.byOwner.size));
    for (const [owner, names] of this.byOwner) {
      if (names.size <= share) continue;
      this.byOwner.set(owner, new Map(this.worst(owner, share).map((entry) => [entry.name, entry])));
      this.size -= names.size - share;
      this.approximate = true;
    }
    this.limit = this.size + MAX_ENTRIES / 2;
  }
}
