import { Cases } from '../../engine/cases/cases.js';
import { type FindingPath, findingPaths, isProtected, narrowedTo } from '../../engine/cases/recorded.js';
import { formatPath } from '../../engine/fields/path.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { Guard } from '../../engine/guard/guard.js';
import { PathPatterns } from '../../engine/policy/patterns.js';
import { Policy } from '../../engine/policy/policy.js';
import { isRemovalRule } from '../../engine/policy/vocabulary.js';
import { cached, groupBy } from '../../engine/text/collections.js';
import type { ReadObserver } from '../../io/input/records.js';
import { judgeTraffic } from '../replay/judge-traffic.js';
import { PLANT_PATHS } from '../replay/suite-guard.js';
import { Traffic } from '../replay/traffic.js';
import { type SuiteCase, titleOf } from '../views/suite-result.js';

const PLANTS = PathPatterns.of(PLANT_PATHS);

/** An operator sets each of these in a line of its own, so each is a mistake of its own. */
function placeOf({ path }: FindingPath): string {
  return formatPath(path.slice(0, path[0] === 'metadata' || path[1] === 'conditions' ? 2 : 1));
}

function byPlace(finding: StoredFinding): [place: string, part: StoredFinding][] {
  if (!isRemovalRule(finding.rule)) return [['', finding]];
  const all = findingPaths(finding);
  return [...groupBy(all, placeOf)].map(([place, own]) => [place, narrowedTo(finding, own, all)]);
}

const losesPlant = (finding: StoredFinding): boolean =>
  finding.reason === 'protected' && findingPaths(finding).some((part) => isProtected(PLANTS, part) ?? true);

/** The open cases of the recordings, in an order that does not depend on the tests' timing. */
export async function judgeSuite(
  files: readonly string[],
  policy: Policy,
  observer: ReadObserver,
  showValues?: boolean,
): Promise<SuiteCase[]> {
  const casesAt = new Map<string, Cases>();
  const lostPlants = new Map<string, StoredFinding>();
  const calls = new Traffic().calls(files, observer);
  for await (const whole of judgeTraffic(calls, new Guard(policy), observer, showValues)) {
    for (const [place, finding] of byPlace(whole)) {
      const cases = cached(casesAt, place, () => new Cases(new Policy(), { keepsValuesOf: () => true }));
      const id = cases.add(finding)?.within.id;
      if (losesPlant(finding)) lostPlants.set(`${id} ${place}`, finding);
    }
  }
  const entries = [...casesAt].flatMap(([place, cases]) =>
    cases.all().map((found): SuiteCase => {
      const lostPlant = lostPlants.get(`${found.id} ${place}`);
      return { found, place, finding: lostPlant ?? found.sample, lostPlant: lostPlant !== undefined };
    }),
  );
  return entries.filter(({ found }) => found.isOpen).sort((a, b) => titleOf(a).localeCompare(titleOf(b)));
}
