import type { Json } from '../../engine/fields/json.js';
import { counted } from '../../engine/text/phrases.js';
import type { ReplicaState } from '../../engine/write/probe.js';
import { pathOf } from '../../io/kube/hook-path.js';
import type { Install } from '../../io/kube/hooks.js';
import { flagOf, kubectlOn } from './install.js';
import { failed, note, type Outcome, ok } from './outcome.js';
import { UNANSWERED } from './replicas.js';

/** Whether the API server's reviews are recorded, and no others. */
export function token(install: Install, deployment: Json | undefined, states: readonly ReplicaState[]): Outcome {
  const fix = flagOf(deployment, 'cert-secret')
    ? 'The replicas set the path, within 30 s of the end of an upgrade. See that no deploy tool resets it.'
    : 'With cert-manager the chart sets the path: run `helm upgrade` again, or set the chart value certManager.token.';
  if (states.some((each) => each.noToken)) {
    const text = "the API server's calls lack the token that the replicas know, so no finding is recorded";
    return failed(
      text,
      fix,
      'The replicas learn it from their webhook configurations, so RBAC must let them get those.',
    );
  }
  if (install.hooks.some(({ webhook }) => pathOf(webhook)?.token === '')) {
    const text = "a hook's path has none, so whoever can reach a replica can add findings";
    return install.namespace ? failed(text, `Wait for ${kubectlOn(install, 'rollout status')}`, fix) : note(text);
  }
  if (states.length === 0) return UNANSWERED;
  const unverified = Math.max(...states.map((each) => each.unverified ?? 0));
  if (unverified === 0) return ok("the hooks' paths hold one, so only the API server can add findings");
  return note(
    `since it began, a replica has left ${counted(unverified, 'review')} without the token unrecorded`,
    "If that number grows, something else is calling the replicas, or a deploy tool keeps resetting the hooks' paths.",
  );
}
