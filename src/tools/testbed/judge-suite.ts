import { Cases } from '../../engine/cases/cases.js';
import { findingPaths, isProtected } from '../../engine/cases/recorded.js';
import { equal } from '../../engine/fields/json.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { Guard } from '../../engine/guard/guard.js';
import { validatePolicy } from '../../engine/policy/parse.js';
import { escapeGlob, PathPatterns } from '../../engine/policy/patterns.js';
import { isLossRule } from '../../engine/policy/vocabulary.js';
import { splitApiVersion } from '../../engine/shape/api-version.js';
import { schemasOf } from '../../engine/shape/definitions.js';
import { unique } from '../../engine/text/collections.js';
import { type PolicyParts, policyOf } from '../../io/input/policy-file.js';
import type { ReadObserver } from '../../io/input/records.js';
import { judgeTraffic } from '../replay/judge-traffic.js';
import { Traffic } from '../replay/traffic.js';
import type { SuiteCase } from '../views/suite-result.js';
import { PLANT_PATHS } from './plants.js';
import type { WatchedServer } from './watched-server.js';

/** A cluster's pace of one idle write in 5 s, with no need to keep it up for a minute. */
const SHORT_LOOP = { writes: 5, seconds: 20 };

/** To protect the plants makes any loss of one a finding, whoever seems to own it. An `allow` entry still outranks that. */
function guardFor({ kinds, planted }: WatchedServer, { file = validatePolicy({}), decisions }: PolicyParts): Guard {
  const defined = [...kinds.values()].flat();
  const groups = unique(defined.map(({ apiVersion }) => escapeGlob(splitApiVersion(apiVersion).group)));
  const loop = file.thresholds['write-loop'];
  const isChosen = !equal(loop, validatePolicy({}).thresholds['write-loop']);
  const forSuite = {
    ...file,
    protect: [...file.protect, ...(planted > 0 ? [{ groups, paths: PLANT_PATHS }] : [])],
    thresholds: { ...file.thresholds, 'write-loop': isChosen ? loop : { ...loop, ...SHORT_LOOP } },
  };
  return Object.assign(new Guard(policyOf({ file: forSuite, decisions }, { dryRun: true })), {
    schemas: schemasOf(defined),
  });
}

/** The open cases of all recordings. Each API server has a history and CRDs of its own. */
export async function judgeSuite(
  servers: readonly WatchedServer[],
  policy: PolicyParts,
  observer: ReadObserver,
  showValues?: boolean,
): Promise<SuiteCase[]> {
  const cases = new Cases(policyOf({ decisions: [] }), { keepsValuesOf: () => true });
  const plants = PathPatterns.of(PLANT_PATHS);
  const lostPlants = new Map<string, StoredFinding>();
  for (const server of servers.filter(({ updates }) => updates > 0)) {
    for await (const finding of judgeTraffic(
      new Traffic().calls([server.file], observer),
      guardFor(server, policy),
      observer,
      showValues,
    )) {
      // A fixture plays the components that the suite lacks: it sets what they would, and deletes what it has made.
      const isFixtures =
        finding.severity === 'info' || finding.reason === 'repointed' || finding.reason === 'definition';
      if (isFixtures || (finding.rule === 'metadata-clobber' && server.cleanUps.explains(finding))) continue;
      const id = cases.add(finding)?.within.id ?? '';
      const mayBePlant = server.planted > 0 && isLossRule(finding.rule) && finding.reason === 'protected';
      if (mayBePlant && findingPaths(finding).some((part) => isProtected(plants, part) ?? true))
        lostPlants.set(id, finding);
    }
  }
  return cases
    .all()
    .filter(({ isOpen }) => isOpen)
    .map((found) => ({
      found,
      finding: lostPlants.get(found.id) ?? found.sample,
      lostPlant: lostPlants.has(found.id),
    }));
}
