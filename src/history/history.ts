import type { Change } from '../fields/diff.js';
import type { Thresholds } from '../policy/schema.js';
import type { Write } from '../write/write.js';
import { type Conflict, Conflicts } from './conflicts.js';
import { type Fight, Fights } from './fights.js';
import { type Loop, Loops } from './loops.js';
import { LostLately, type WrittenBack } from './lost-lately.js';
import { Writers } from './writers.js';

/** What earlier writes say of this one. */
export interface Recall {
  readonly conflict?: Conflict;
  readonly loop?: Loop;
  readonly fights: readonly Fight[];
  readonly writtenBack?: readonly WrittenBack[];
}

const NO_RECALL: Recall = { fights: [] };

/** One look at a write. */
export interface Sighting {
  readonly now: number;
  /** No later look follows, so if this one lets the write pass, it lands. */
  readonly isLast: boolean;
  /** The changes that could be moves in a fight. */
  readonly moves: readonly Change[];
}

/** What one process remembers of recent writes. Nothing that blocks a write may rest on it. */
export class History {
  readonly writers = new Writers();
  readonly lostLately = new LostLately();
  private readonly conflicts = new Conflicts(this.writers);
  private readonly loops = new Loops();
  private readonly fights = new Fights();

  add(write: Write, { now, isLast, moves }: Sighting, thresholds: Thresholds): Recall {
    if (write.timing === 'stale')
      return { conflict: this.conflicts.add(write, now, thresholds['conflict-burst']), fights: [] };
    if (write.update.dryRun) return NO_RECALL;
    const loop = this.loops.add(write, now, isLast, thresholds['write-loop']);
    // A write that is refused after an earlier look undoes nothing.
    if (!isLast) return { loop, fights: [] };
    const fights = this.fights.add(write, moves, now, thresholds['field-fight']);
    return { loop, fights, writtenBack: this.lostLately.writtenBackBy(write, now) };
  }
}
