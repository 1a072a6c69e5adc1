import { hash, hashValue } from '../fields/hash.js';
import type { Json } from '../fields/json.js';
import { formatPath, type Path } from '../fields/path.js';
import type { Write } from '../write/write.js';
import { Recent } from './recent.js';

/** A value that another user had lost, and this write sets again. */
export interface WrittenBack {
  readonly path: Path;
  readonly loser: string;
}

const A_DAY = 86_400;
const PATHS_A_WRITE = 16;

/** The values that each object lost lately, as hashes. */
export class LostLately {
  private readonly objects = new Recent<Map<string, { loser: string; value: number }>>(5_000);

  note(write: Write, losses: readonly { readonly path: Path; readonly value: Json }[], now: number): void {
    const lost = this.objects.touch(hash(write.identity), now, A_DAY, () => new Map());
    if (lost.size > PATHS_A_WRITE) lost.clear();
    for (const { path, value } of losses.slice(0, PATHS_A_WRITE))
      lost.set(formatPath(path), { loser: write.update.user, value: hashValue(value) });
  }

  writtenBackBy(write: Write, now: number): WrittenBack[] {
    const lost = this.objects.size > 0 ? this.objects.get(hash(write.identity), now) : undefined;
    if (!lost) return [];
    return write.changes.flatMap(({ path, after }) => {
      const known = after === undefined ? undefined : lost.get(formatPath(path));
      return known && known.loser !== write.update.user && known.value === hashValue(after)
        ? [{ path, loser: known.loser }]
        : [];
    });
  }
}
