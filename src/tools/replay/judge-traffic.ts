import type { Finding } from '../../engine/findings/finding.js';
import { withValuesShown } from '../../engine/findings/hide-text.js';
import { RecentFindings } from '../../engine/findings/recent-findings.js';
import { Repeats } from '../../engine/findings/repeats.js';
import type { Guard } from '../../engine/guard/guard.js';
import { messageOf } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';
import type { ReadObserver } from '../../io/input/records.js';
import type { Call } from './traffic.js';

/** The lines that a server's log would have got for these calls. */
export async function* judgeTraffic(
  calls: AsyncIterable<Call>,
  guard: Guard,
  observer: ReadObserver,
  showValues = false,
): AsyncGenerator<Finding> {
  const recent = new RecentFindings();
  const repeats = new Repeats();
  for await (const { update, seenAt, at } of calls) {
    const { findings, exact, attempt, faults } = guard.review(update, seenAt, at);
    for (const { source, error } of faults)
      observer.problem(printable(`a fault in ${source} on ${update.kind} ${update.name}: ${messageOf(error)}`));
    for (const found of update.dryRun ? [] : findings) {
      const finding = showValues ? withValuesShown(found, exact?.get(found)) : found;
      // The recorded validating call knows nothing of this run's repairs, so the first word on a finding stands.
      const novelty = recent.enter(finding, attempt);
      if (novelty === 'new') yield finding;
      else if (novelty === 'repeat') yield* repeats.add(finding);
    }
  }
  yield* repeats.due();
}
