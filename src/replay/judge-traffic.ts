import type { Finding } from '../findings/finding.js';
import { Ledger } from '../findings/ledger.js';
import { Repeats } from '../findings/repeats.js';
import type { Guard } from '../guard/guard.js';
import type { ReadObserver } from '../input/records.js';
import { messageOf } from '../text/input-error.js';
import { printable } from '../text/phrases.js';
import type { Call } from './traffic.js';

/** The lines that a server's log would have got for these calls. */
export async function* judgeTraffic(
  calls: AsyncIterable<Call>,
  guard: Guard,
  observer: ReadObserver,
): AsyncGenerator<Finding> {
  const [ledger, repeats] = [new Ledger(), new Repeats()];
  for await (const { update, vantage, at } of calls) {
    const { findings, attempt, faults } = guard.review(update, vantage, at);
    for (const { source, error } of faults)
      observer.problem(printable(`a fault in ${source} on ${update.kind} ${update.name}: ${messageOf(error)}`));
    for (const finding of update.dryRun ? [] : findings) {
      // The recorded validating call knows nothing of this run's repairs, so the first word on a finding stands.
      const novelty = ledger.enter(finding, attempt);
      if (novelty === 'new') yield finding;
      else if (novelty === 'repeat') yield* repeats.add(finding);
    }
  }
  yield* repeats.due();
}
