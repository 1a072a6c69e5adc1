// What the Deployment asks for, and what the replicas that answered the probe have in force.

import { field, type Json } from '../../engine/fields/json.js';
import { unique } from '../../engine/text/collections.js';
import { counted, listed } from '../../engine/text/phrases.js';
import type { ReplicaState } from '../../engine/write/probe.js';
import type { Install } from '../../io/kube/hooks.js';
import { flagOf, kubectlOn, readTheLog } from './install.js';
import { failed, note, type Outcome, ok, REINSTALL, unknown } from './outcome.js';

export const UNANSWERED = unknown('no replica answered the probe');

export function readyReplicas(install: Install, deployment: Json | undefined, service: Json | undefined): Outcome {
  if (!service) return failed(`the Service ${install.name} is missing`, REINSTALL);
  if (!deployment) return failed(`the Deployment ${install.name} is missing`, REINSTALL);
  const wanted = Number(field(field(deployment, 'spec'), 'replicas'));
  const ready = Number(field(field(deployment, 'status'), 'readyReplicas') ?? 0);
  if (wanted === 0) return failed('it is scaled to zero', `${kubectlOn(install, 'scale')} --replicas=2`);
  const text = `${ready} of ${wanted} ready`;
  if (ready >= wanted) return ok(text);
  const fix = `Look for an image that cannot be pulled, or a Pod with no node: kubectl -n ${install.namespace} describe pods`;
  return (ready === 0 ? failed : note)(text, fix, `If a Pod starts and fails: ${kubectlOn(install, 'logs')}`);
}

export function mode(install: Install, deployment: Json | undefined, states: readonly ReplicaState[]): Outcome {
  if (/^(true|1|yes)$/i.test(flagOf(deployment, 'dry-run') ?? '') || states.some((each) => each.emergencySwitch)) {
    return failed(
      'the emergency switch is on, so nothing is denied or repaired, whatever the policy says',
      `If PATCHGUARD_DRY_RUN is set: ${kubectlOn(install, 'set env')} PATCHGUARD_DRY_RUN-`,
      'If --dry-run is an argument: remove it, or set the chart value dryRun=false.',
    );
  }
  const [first] = states;
  if (!first) return UNANSWERED;
  const modes = unique(states.map((each) => each.mode));
  if (modes.length > 1)
    return note(`replicas differ: ${listed(modes)}`, 'A change takes a minute or two to reach all. Run doctor again.');
  if (first.mode === 'repair' && !install.hooks.some(({ stage }) => stage === 'mutate')) {
    return failed(
      'repair with no mutating hook denies every write that it would repair',
      'Set the chart value webhook.mutating=true, or mode=enforce.',
    );
  }
  if (first.otherModes > 0) return ok(`${first.mode}, and another mode in ${counted(first.otherModes, 'override')}`);
  return ok(first.mode === 'dry-run' ? 'dry-run: findings are recorded, and nothing is denied' : first.mode);
}

export function policy(install: Install, states: readonly ReplicaState[]): Outcome {
  if (states.length === 0) return UNANSWERED;
  if (states.every((each) => each.policyValid)) return ok('it loaded');
  return failed(
    'it is broken: the last good one is in force, and a new replica will not start',
    'Mend it, and try it first with `patchguard policy --policy FILE`.',
    readTheLog(install),
  );
}

export function schemas(install: Install, states: readonly ReplicaState[]): Outcome {
  if (states.length === 0) return UNANSWERED;
  const kinds = Math.min(...states.map((each) => each.schemaKinds));
  const missing = Math.max(...states.map((each) => each.schemasMissing));
  if (kinds > 0 && missing === 0) return ok(`${counted(kinds, 'kind')} loaded`);
  return failed(
    `none${kinds > 0 ? ` for ${counted(missing, 'guarded API version')}` : ' loaded'}, so fewer losses are seen`,
    'A replica must reach the API server and read /openapi/v3, which the ClusterRoleBinding system:discovery allows.',
    readTheLog(install),
  );
}
