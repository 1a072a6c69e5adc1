import type { Finding } from '../../engine/findings/finding.js';
import { withValuesShown } from '../../engine/findings/hide-text.js';
import { RecentFindings } from '../../engine/findings/recent-findings.js';
import { Repeats } from '../../engine/findings/repeats.js';
import type { Guard } from '../../engine/guard/guard.js';
import { cached } from '../../engine/text/collections.js';
import { messageOf } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';
import type { ReadObserver } from '../../io/input/records.js';
import { isSuitesOwn, SuiteGuard } from './suite-guard.js';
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
  const suites = new Map<string, SuiteGuard>();
  // Whether a write was a test's clean-up shows only later in the recording.
  const held: Finding[] = [];
  for await (const call of calls) {
    const { update, seenAt, at } = call;
    const suite = call.suite ? cached(suites, call.suite, () => new SuiteGuard(guard.policy.data)) : undefined;
    const { findings, exact, attempt, faults } = suite?.review(call) ?? guard.review(update, seenAt, at);
    for (const { source, error } of faults)
      observer.problem(printable(`a fault in ${source} on ${update.kind} ${update.name}: ${messageOf(error)}`));
    for (const found of update.dryRun ? [] : findings) {
      const finding = showValues ? withValuesShown(found, exact?.get(found)) : found;
      // The recorded validating call knows nothing of this run's repairs, so the first word on a finding stands.
      const novelty = recent.enter(finding, attempt);
      if (suite && isSuitesOwn(finding)) continue;
      if (novelty === 'new' && suite) held.push(finding);
      else if (novelty === 'new') yield finding;
      else if (novelty === 'repeat') yield* repeats.add(finding);
    }
  }
  const cleanUps = [...suites.values()].map((suite) => suite.cleanUps);
  yield* [...held, ...repeats.due()].filter((finding) => !cleanUps.some((each) => each.explains(finding)));
}
