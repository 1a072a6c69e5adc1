import { Conflicts } from './conflicts.js';
import { Loops } from './loops.js';
import { Reversals } from './reversals.js';
import { Writers } from './writers.js';

/** What one process remembers of recent writes. It may raise or clear warnings, and never decides an error. */
export class History {
  readonly writers = new Writers();
  readonly conflicts = new Conflicts();
  readonly loops = new Loops();
  readonly reversals = new Reversals();
}
