// What no hook guards, and should.

import { type JsonObject, listField, objectField } from '../../engine/fields/json.js';
import { entriesOf } from '../../engine/fields/managed-fields.js';
import { inLanes, unique } from '../../engine/text/collections.js';
import { counted, listed } from '../../engine/text/phrases.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import { failed, note, type Outcome, ok, prevented } from './outcome.js';

export const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const MAX_DEFINITIONS = 5000;
const MAX_RESOURCES = 300;
const MAX_OBJECTS = 20;
const LANES = 4;
/** Not clusterctl's, the operator's or the runtime's groups, whose objects no provider shares. */
const PROVIDER_GROUP = /^((infrastructure|controlplane|bootstrap|addons|ipam)\.(.+\.)?)?cluster\.x-k8s\.io$/;
/** By this label on a CRD, Cluster API finds a provider's kind in any group. */
const CONTRACT_LABEL = /^cluster\.x-k8s\.io\/v\d/;
/** Nobody should guard these whole. */
const PASSED_OVER = ['', 'coordination.k8s.io', 'events.k8s.io', 'admissionregistration.k8s.io', 'patchguard.io'];

const groupsOf = (resources: readonly Resource[]): string[] => unique(resources.map(({ group }) => group)).sort();

interface Coverage {
  readonly guarded: readonly Resource[];
  readonly unguarded: readonly Resource[];
}

/** The value replaces its list, so it repeats the groups that are guarded whole. */
function valueToAdd(groups: readonly string[], { guarded, unguarded }: Coverage): string {
  const whole = groupsOf(guarded).filter((group) => group && !unguarded.some((each) => each.group === group));
  return `To guard ${groups.length > 1 ? 'them' : 'it'}, give the chart: --set 'webhook.extraGroups={${[...whole, ...groups]}}'`;
}

export function guardedKinds(guarded: readonly Resource[]): Outcome {
  if (guarded.length === 0)
    return failed(
      'none, since this cluster has none of the API groups that the hooks name',
      'No write is seen until you name a group. The check "worth guarding" suggests some.',
    );
  const groups = groupsOf(guarded).map((group) => group || 'the core group');
  return ok(`${guarded.length}, in ${listed(groups, 400)}`);
}

export async function providerGroups(view: ClusterView, coverage: Coverage): Promise<Outcome> {
  const { unguarded } = coverage;
  const definitions = await view.sample(DEFINITIONS, MAX_DEFINITIONS);
  const underContract = definitions
    .filter((metadata) => Object.keys(objectField(metadata, 'labels')).some((label) => CONTRACT_LABEL.test(label)))
    .map(({ name }) => name);
  const groups = groupsOf(
    unguarded.filter(({ group, plural }) => PROVIDER_GROUP.test(group) || underContract.includes(`${plural}.${group}`)),
  );
  if (groups.length === 0) return ok("no Cluster API provider's group is left unguarded");
  return failed(`not guarded: ${listed(groups, 2000)}`, valueToAdd(groups, coverage));
}

/** Nearly every built-in object has one writer of its spec and another of its status, so there only two of one half count. */
function writersSharing(metadata: JsonObject, isCustom: boolean): string[] {
  const entries = entriesOf(listField(metadata, 'managedFields'));
  const parts = isCustom
    ? [entries]
    : ['f:spec', 'f:status'].map((half) => entries.filter(({ fields }) => half in fields));
  return parts.map((part) => unique(part.map(({ manager }) => manager))).find(({ length }) => length > 1) ?? [];
}

export async function worthGuarding(view: ClusterView, coverage: Coverage): Promise<Outcome> {
  const defined = new Set((await view.sample(DEFINITIONS, MAX_DEFINITIONS)).map(({ name }) => name));
  const isCustom = ({ plural, group }: Resource): boolean => defined.has(`${plural}.${group}`);
  const candidates = coverage.unguarded.filter(({ group }) => !PASSED_OVER.includes(group));
  const sampled = candidates.toSorted((a, b) => Number(isCustom(b)) - Number(isCustom(a))).slice(0, MAX_RESOURCES);
  const writers = new Map<Resource, string[]>();
  const errors: unknown[] = [];
  await inLanes(LANES, sampled, (resource) =>
    view.sample(objectPath(resource), MAX_OBJECTS).then(
      (objects) => writers.set(resource, unique(objects.flatMap((each) => writersSharing(each, isCustom(resource))))),
      (error: unknown) => errors.push(error),
    ),
  );

  const shared = sampled.filter((resource) => writers.get(resource)?.length);
  // Before a second writer has come, the CRDs are the best guess.
  const worth = shared.length > 0 || coverage.guarded.length > 0 ? shared : candidates.filter(isCustom);
  const groups = groupsOf(worth);
  const reasons = groups.map((group) => {
    const own = worth.filter((resource) => resource.group === group);
    const managers = unique(own.flatMap((resource) => writers.get(resource) ?? [])).sort();
    const why = managers.length > 0 ? `written by ${listed(managers, 120)}` : 'with no second writer yet';
    return `${group}: ${listed(
      own.map(({ kind }) => kind),
      80,
    )}, ${why}`;
  });
  const extent = `judging by up to ${MAX_OBJECTS} objects of each of ${counted(writers.size, 'unguarded kind')}`;
  const text = `${listed(groups, 2000) || 'no more groups'}, ${extent}`;
  const fixes = groups.length > 0 ? [...reasons, valueToAdd(groups, coverage)] : [];
  if (errors.length === 0) return groups.length > 0 ? note(text, ...fixes) : ok(text);
  const rest = prevented(errors[0]);
  return { status: 'unknown', text: `${text}; the rest was ${rest.text}`, fixes: [...fixes, ...rest.fixes] };
}
