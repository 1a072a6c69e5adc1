import type { Change } from '../fields/diff.js';
import type { JsonObject } from '../fields/json.js';
import type { Path } from '../fields/path.js';
import type { Thresholds } from '../policy/schema.js';
import type { Write } from '../write/write.js';
import { type Conflict, Conflicts } from './conflicts.js';
import { Deletions } from './deletions.js';
import { type Fight, Fights } from './fights.js';
import type { Loop } from './loop.js';
import { Loops } from './loops.js';
import { LostLately, type WrittenBack } from './lost-lately.js';
import { Setters } from './setters.js';
import { Writers } from './writers.js';

/** What earlier writes say of this one. */
export interface EarlierWrites {
  readonly conflict?: Conflict;
  readonly loop?: Loop;
  readonly fights: readonly Fight[];
  readonly writtenBack?: readonly WrittenBack[];
  /** It changes whenever a lost value of this object is set again. */
  readonly lastWriteBack?: string;
  /** For a DELETE: this user's update of the object was denied within the last minute. */
  readonly wasJustDenied?: boolean;
  /** For a CREATE: the object of its name that this user has just deleted. */
  readonly predecessor?: JsonObject;
}

/** What earlier writes say of who is who. It may raise or clear only what blocks nothing. */
export interface Memory {
  /** Where warnings block, memory neither raises nor clears one, or replicas would disagree. */
  readonly mayWarn: boolean;
  /** The managers of this user's earlier writes. */
  managers(): readonly string[];
  /** The other users who were the last to set something at this path, each with its managers. */
  rivalsAt(path: Path): { readonly user: string; readonly managers: readonly string[] }[];
  /** This user has just deleted the object or marked it for a move, and the API server's cached copy is from before. */
  predatesTeardown(): boolean;
}

export const NO_MEMORY: Memory = {
  mayWarn: false,
  managers: () => [],
  rivalsAt: () => [],
  predatesTeardown: () => false,
};

export const NO_EARLIER_WRITES: EarlierWrites = { fights: [] };

/** One look at a write. */
export interface WriteSeen {
  readonly now: number;
  /** No later look follows, so if this one lets the write pass, it lands. */
  readonly isLast: boolean;
  /** The changes that could be moves in a fight. */
  readonly moves: readonly Change[];
}

/** What one process remembers of recent writes. Nothing that blocks may rest on it, but a DELETE after a denial. */
export class History {
  private readonly writers = new Writers();
  private readonly setters = new Setters();
  readonly lostLately = new LostLately();
  readonly deletions = new Deletions();
  private readonly conflicts = new Conflicts(this.writers);
  private readonly loops = new Loops();
  private readonly fights = new Fights();

  memoryFor(write: Write, now: number, mayWarn: boolean): Memory {
    const { writers, setters, deletions } = this;
    return {
      mayWarn,
      managers: () => writers.managersOf(write.update.user, now),
      predatesTeardown: () => deletions.predatesTeardown(write, now),
      rivalsAt: (path) =>
        setters
          .at(write, path, now)
          .flatMap((user) => (user === write.update.user ? [] : { user, managers: writers.managersOf(user, now) })),
    };
  }

  /** For a write that changes something, and will be stored. */
  noteLanded(write: Write, now: number): void {
    this.writers.note(write, now);
    this.setters.note(write, now);
    this.deletions.noteUpdate(write, now);
  }

  add(write: Write, { now, isLast, moves }: WriteSeen, thresholds: Thresholds): EarlierWrites {
    if (write.timing === 'deletion') return { fights: [], wasJustDenied: this.deletions.wasJustDenied(write, now) };
    if (write.timing === 'creation') return { fights: [], predecessor: this.deletions.predecessorOf(write, now) };
    if (write.timing === 'stale')
      return { conflict: this.conflicts.add(write, now, thresholds['conflict-burst']), fights: [] };
    if (write.update.dryRun) return NO_EARLIER_WRITES;
    const loop = this.loops.add(write, now, isLast, thresholds['write-loop']);
    const { writtenBack, lastWriteBack } = this.lostLately.add(write, now);
    // A write that is refused after an earlier look undoes nothing.
    if (!isLast) return { loop, fights: [], lastWriteBack };
    const fights = this.fights.add(write, moves, now, thresholds['field-fight']);
    return { loop, fights, writtenBack, lastWriteBack };
  }
}
