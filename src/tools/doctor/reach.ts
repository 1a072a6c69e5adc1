// Under failurePolicy Ignore a write lands whether or not a hook was reached, so only the hook's own answer counts.

import { randomUUID } from 'node:crypto';
import { field, type JsonObject, textField } from '../../engine/fields/json.js';
import { NONCE_LENGTH, PROBE_ANNOTATION, type ReplicaState, stateIn } from '../../engine/write/probe.js';
import { explainApiError } from '../../io/kube/api-error.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import { pathOf } from '../../io/kube/hook-path.js';
import type { Hook } from '../../io/kube/hooks.js';
import { guards, namespacesOf, selectorText } from '../../io/kube/hooks.js';
import { failed, type Outcome, ok, prevented, unknown } from './outcome.js';

export interface Probe {
  readonly outcome: Outcome;
  readonly state?: ReplicaState;
}

const MAX_RESOURCES = 200;
const MAX_OBJECTS = 500;
const MAX_WRITES = 5;
/** The chart leaves Leases out, and no webhook is sent the configurations. */
const NEVER_SENT = ['coordination.k8s.io', 'admissionregistration.k8s.io'];

const CAUSES = [
  'Mend first any failure of the replicas or of the caBundle. Otherwise, the likely causes are:',
  "- A firewall between the control plane and the Pods. Private GKE admits only ports 443 and 10250: set the chart value port=10250, or open the Pods' port. On EKS, see the nodes' security group.",
  '- A NetworkPolicy that does not admit the API server: see the chart value networkPolicy.apiServerPeers.',
  '- --client-ca, where the API server sends no client certificate.',
  '- A replica that is overloaded, or a matchCondition that leaves this write out.',
] as const;

/** Returns a function that finds an object whose updates the hook is sent. */
async function guardedObjects(view: ClusterView, hook: Hook) {
  const namespaces = await namespacesOf(view, hook);
  return async (resource: Resource): Promise<JsonObject | undefined> => {
    const { group, plural } = resource;
    const objects = await view.sample(objectPath(resource), MAX_OBJECTS, selectorText(hook.webhook.objectSelector));
    return objects.find((metadata) => {
      const namespace = group === '' && plural === 'namespaces' ? metadata.name : metadata.namespace;
      return !metadata.deletionTimestamp && (!namespace || namespaces.has(namespace));
    });
  };
}

async function probeWith(view: ClusterView, hook: Hook, resource: Resource, metadata: JsonObject): Promise<Probe> {
  const namespace = textField(metadata, 'namespace');
  const name = textField(metadata, 'name');
  const nonce = randomUUID().slice(0, NONCE_LENGTH);
  const path = objectPath(resource, namespace, name);
  const { warnings, refusal } = await view.dryRunPatch(path, 'patchguard-doctor', [
    field(metadata, 'annotations')
      ? { op: 'add', path: `/metadata/annotations/${PROBE_ANNOTATION.replace('/', '~1')}`, value: nonce }
      : { op: 'add', path: '/metadata/annotations', value: { [PROBE_ANNOTATION]: nonce } },
  ]);
  const write = `a dry-run write of ${resource.plural} ${namespace && `${namespace}/`}${name}`;
  const state = stateIn(warnings, nonce, pathOf(hook.webhook) ? hook.stage : 'either');
  if (state) return { outcome: ok(`it answered ${write}`), state };
  if (!refusal) return { outcome: failed(`no answer to ${write}, so writes may be passing unguarded`, ...CAUSES) };
  const why = explainApiError(refusal);
  if (!why.includes(`failed calling webhook "${hook.webhook.name}"`)) throw refusal;
  return { outcome: failed(`guarded writes are refused: ${why}`, ...CAUSES) };
}

/** RBAC or another webhook may refuse one write, so it tries a few kinds. */
export async function probe(view: ClusterView, hook: Hook, resources: readonly Resource[]): Promise<Probe> {
  const objectOf = await guardedObjects(view, hook);
  const guarded = resources.filter((each) => guards(hook, each) && !NEVER_SENT.includes(each.group));
  let obstacle: unknown;
  let writes = 0;
  for (const resource of guarded.slice(0, MAX_RESOURCES)) {
    try {
      const metadata = await objectOf(resource);
      if (!metadata) continue;
      if (++writes > MAX_WRITES) break;
      return await probeWith(view, hook, resource, metadata);
    } catch (error) {
      obstacle ??= error;
    }
  }
  return {
    outcome: obstacle
      ? prevented(obstacle)
      : unknown(
          'found no guarded object to probe with',
          "Run doctor again once there is one. If there should be, see the hook's rules, namespaceSelector and objectSelector.",
        ),
  };
}
