import type { Json } from '../../engine/fields/json.js';
import { statesOf } from '../../engine/policy/decisions.js';
import { parsePolicy } from '../../engine/policy/parse.js';
import { counted } from '../../engine/text/phrases.js';
import type { ReplicaState } from '../../engine/write/probe.js';
import { installedPolicy, listDecisions } from '../../io/decisions/decision-api.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import type { Install } from '../../io/kube/hooks.js';
import { lackOfAccess } from './access.js';
import { idleEntries, type Lists } from './idle-entries.js';
import { flagOf, readTheLog } from './install.js';
import { failed, note, type Outcome, ok, unknown } from './outcome.js';

const LINES_SHOWN = 20;
const firstOf = (lines: readonly string[]): string[] =>
  lines.length > LINES_SHOWN ? [...lines.slice(0, LINES_SHOWN), `And ${lines.length - LINES_SHOWN} more.`] : [...lines];

export async function decisions(
  view: ClusterView,
  resources: readonly Resource[],
  install: Install,
  deployment: Json | undefined,
  states: readonly ReplicaState[],
): Promise<Outcome> {
  if (!deployment) return unknown('there is no Deployment to say where they are');
  const namespace = flagOf(deployment, 'policies');
  if (!namespace)
    return note('they are off, so allow and protect have no effect', 'Set the chart value decisions.enabled=true.');
  const lack = await lackOfAccess(view, resources, install, deployment, {
    namespace,
    plural: 'policies',
    verbs: ['list', 'watch'],
  });
  if (lack) return lack;
  if (states.some(({ unread }) => unread))
    return failed('a replica has yet to read them, and blocks nothing until then', readTheLog(install));
  const { active, expired, broken } = statesOf(await listDecisions(view, namespace), Date.now());
  const inForce = `${active.length} in force`;
  const tidy = `kubectl -n ${namespace} delete policies.patchguard.io ${expired
    .slice(0, LINES_SHOWN)
    .map(({ name }) => name)
    .join(' ')}`;
  if (broken.length > 0)
    return failed(
      `${inForce}, and ${broken.length} passed over`,
      'Mend or delete these:',
      ...firstOf(broken.flatMap(({ problem = '' }) => problem.split('\n'))),
    );
  return expired.length > 0 ? note(`${inForce}, and ${expired.length} expired`, tidy) : ok(inForce);
}

/** A note, since the kind may be one that has yet to be installed. */
export async function entries(view: ClusterView, install: Install, deployment: Json | undefined): Promise<Outcome> {
  if (!deployment) return unknown('there is no Deployment to say where they are');
  const namespace = flagOf(deployment, 'policies');
  const text = await installedPolicy(view, install.namespace);
  const { active } = statesOf(namespace ? await listDecisions(view, namespace) : [], Date.now());
  const sources = active.map(({ name, spec }): [string, Lists | undefined] => [name, spec]);
  const file = text ? parsePolicy(text, 'policy.yaml') : undefined;
  // A file that stands alone is a copy of the built-in policy, which names kinds that few clusters have.
  if (file?.builtIn) sources.unshift(['the policy file', file]);
  const idleIn = await idleEntries(view);
  const phrases: string[] = [];
  for (const [name, lists] of sources)
    if (lists) phrases.push(...(await idleIn(lists)).map((phrase) => `${name}: ${phrase}`));
  if (phrases.length === 0) return ok("each names kinds and paths that the cluster's schemas may have");
  return note(`${counted(phrases.length, 'name matches', 'names match')} nothing in this cluster`, ...firstOf(phrases));
}
