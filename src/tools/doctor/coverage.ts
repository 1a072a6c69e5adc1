// What no hook guards, and should.

import { type JsonObject, listField, objectField } from '../../engine/fields/json.js';
import { entriesOf } from '../../engine/fields/managed-fields.js';
import { inLanes, unique } from '../../engine/text/collections.js';
import { counted, listed } from '../../engine/text/phrases.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import { failed, note, type Outcome, ok, prevented } from './outcome.js';

export const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const [MAX_DEFINITIONS, MAX_RESOURCES, MAX_OBJECTS, LANES] = [5000, 300, 20, 4];
/** Not clusterctl's, the operator's or the runtime's groups, whose objects no provider shares. */
const PROVIDER_GROUP = /^((infrastructure|controlplane|bootstrap|addons|ipam)\.(.+\.)?)?cluster\.x-k8s\.io$/;
/** By this label on a CRD, Cluster API finds a provider's kind in any group. */
const CONTRACT_LABEL = /^cluster\.x-k8s\.io\/v\d/;
/** Nobody should guard these whole. */
const PASSED_OVER = ['', 'coordination.k8s.io', 'events.k8s.io', 'admissionregistration.k8s.io', 'patchguard.io'];

const groupsOf = (resources: readonly Resource[]): string[] => unique(resources.map(({ group }) => group)).sort();

export async function providerGroups(view: ClusterView, unguarded: readonly Resource[]): Promise<Outcome> {
  const definitions = await view.sample(DEFINITIONS, MAX_DEFINITIONS);
  const underContract = definitions
    .filter((metadata) => Object.keys(objectField(metadata, 'labels')).some((label) => CONTRACT_LABEL.test(label)))
    .map(({ name }) => name);
  const groups = groupsOf(
    unguarded.filter(({ group, plural }) => PROVIDER_GROUP.test(group) || underContract.includes(`${plural}.${group}`)),
  );
  if (groups.length === 0) return ok("no Cluster API provider's group is left unguarded");
  return failed(
    `not guarded: ${listed(groups, 2000)}`,
    'Add each to the chart value webhook.extraGroups, by its exact name.',
  );
}

/** Nearly every object has one writer of its spec and another of its status, so only two in one half count. */
function hasSeveralWriters(metadata: JsonObject): boolean {
  const entries = entriesOf(listField(metadata, 'managedFields'));
  return ['f:spec', 'f:status'].some(
    (half) => unique(entries.filter(({ fields }) => half in fields).map(({ manager }) => manager)).length > 1,
  );
}

export async function sharedGroups(view: ClusterView, unguarded: readonly Resource[]): Promise<Outcome> {
  const candidates = unguarded.filter(({ group }) => !PASSED_OVER.includes(group));
  const sampled = candidates.slice(0, MAX_RESOURCES);
  const [shared, errors] = [[] as Resource[], [] as unknown[]];
  await inLanes(LANES, sampled, (resource) =>
    view.sample(objectPath(resource), MAX_OBJECTS).then(
      (objects) => objects.some(hasSeveralWriters) && shared.push(resource),
      (error: unknown) => errors.push(error),
    ),
  );

  const extent = `in up to ${MAX_OBJECTS} objects each of ${sampled.length - errors.length} of ${counted(candidates.length, 'unguarded kind')}`;
  const text = `${listed(groupsOf(shared), 2000) || 'none'}, ${extent}`;
  const fixes = shared.length > 0 ? ['To guard one, add it to the chart value webhook.extraGroups.'] : [];
  if (errors.length === 0) return shared.length > 0 ? note(`not guarded: ${text}`, ...fixes) : ok(text);
  const rest = prevented(errors[0]);
  return { status: 'unknown', text: `${text}; the rest was ${rest.text}`, fixes: [...fixes, ...rest.fixes] };
}
