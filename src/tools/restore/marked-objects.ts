import type { KubeConfig } from '@kubernetes/client-node';
import { listField, textField } from '../../engine/fields/json.js';
import { formatPath, type Path } from '../../engine/fields/path.js';
import { type Filters, fits } from '../../engine/findings/filters.js';
import { Masking } from '../../engine/policy/masking.js';
import { Policy } from '../../engine/policy/policy.js';
import { setManagedFields } from '../../engine/repair/marks.js';
import { inLanes, unique } from '../../engine/text/collections.js';
import { updateBetween } from '../../engine/write/from-objects.js';
import { type Mark, Marks } from '../../engine/write/marks.js';
import { Version } from '../../engine/write/version.js';
import { unlessGone } from '../../io/kube/api-error.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import { ObjectClient } from './object-client.js';

export type MarkFilters = Pick<Filters, 'namespace' | 'kind' | 'name' | 'user'>;

export interface MarkedObject {
  readonly resource: Resource;
  readonly namespace: string;
  readonly name: string;
  /** The version that the marks' entry names. */
  readonly apiVersion: string;
  /** Those that pass the filters. An entry that cannot be read has none. */
  readonly marks: readonly Mark[];
}

export interface Survey {
  readonly objects: MarkedObject[];
  /** The resources that could not be listed. */
  readonly failures: { readonly resource: Resource; readonly error: unknown }[];
}

const LANES = 4;

/** Lists the metadata of every object of these resources, since nothing but managedFields tells of a mark. */
export async function findMarks(
  view: ClusterView,
  resources: readonly Resource[],
  filters: MarkFilters,
): Promise<Survey> {
  const [isKind, isNamespace, isName, isUser] = [
    fits(filters.kind, true),
    fits(filters.namespace),
    fits(filters.name),
    fits(filters.user),
  ];
  const survey: Survey = { objects: [], failures: [] };
  const search = async (resource: Resource): Promise<void> => {
    for await (const metadata of view.metadata(objectPath(resource))) {
      const { source, all, apiVersion } = Marks.of(listField(metadata, 'managedFields'));
      const [namespace, name] = [textField(metadata, 'namespace'), textField(metadata, 'name')];
      const marks = all.filter(({ user }) => isUser(user));
      const isWanted = source && (marks.length > 0 || filters.user === undefined);
      if (isWanted && isNamespace(namespace) && isName(name))
        survey.objects.push({ resource, namespace, name, apiVersion, marks });
    }
  };
  await inLanes(
    LANES,
    resources.filter(({ kind }) => isKind(kind)),
    (resource) =>
      search(resource)
        .catch(unlessGone)
        .catch((error: unknown) => survey.failures.push({ resource, error })),
  );
  const keyOf = ({ resource, namespace, name }: MarkedObject): string => `${resource.kind} ${namespace} ${name}`;
  survey.objects.sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  return survey;
}

const BUILT_IN = new Policy();

/** A mark's paths are exact, and a list item's key may be a credential. */
export function shownPaths({ resource: { kind }, apiVersion }: MarkedObject, { paths }: Mark): string[] {
  const masking = new Masking(BUILT_IN, updateBetween({ apiVersion, kind }, {}, {}), 'log');
  const shown = (path: Path): Path => {
    const hidden = path.findIndex((_step, at) => at > 0 && masking.hidesByName(path.slice(0, at + 1)));
    return masking.visiblePart(hidden < 0 ? path : path.slice(0, hidden + 1));
  };
  return unique(paths.map((path) => formatPath(shown(path))));
}

/** Takes this user's marks off the object, or all of them, and leaves every other entry as it is. */
export async function liftMarks(
  config: KubeConfig,
  { resource, namespace, name }: MarkedObject,
  user: string | undefined,
): Promise<void> {
  const isLifted = fits(user);
  await new ObjectClient(config, objectPath(resource, namespace, name))
    .edit((live) => {
      const { marks, managedFields } = new Version(live);
      const left = marks.all.filter((mark) => !isLifted(mark.user));
      const operation = setManagedFields(managedFields, left, marks.apiVersion);
      // To the API server an empty list means no change, and `[{}]` means none.
      return marks.source ? [{ ...operation, value: operation.value.length > 0 ? operation.value : [{}] }] : [];
    })
    .catch(unlessGone);
}
