import type { KubeConfig } from '@kubernetes/client-node';
import type { Json } from '../../engine/fields/json.js';
import { field, isObject, listField, objectField, textField, without } from '../../engine/fields/json.js';
import { isMark, managedFieldsOf } from '../../engine/fields/managed-fields.js';
import { type Filters, fits } from '../../engine/findings/filters.js';
import { inLanes } from '../../engine/text/collections.js';
import { unlessGone } from '../../io/kube/api-error.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import { ObjectClient } from '../restore/object-client.js';
import type { MarkedObject } from './mark.js';
import { MARKS_FIELD, marksIn } from './mark.js';

export type MarkFilters = Pick<Filters, 'namespace' | 'kind' | 'name' | 'user'>;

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
  const isKind = fits(filters.kind, true);
  const isNamespace = fits(filters.namespace);
  const isName = fits(filters.name);
  const isUser = fits(filters.user);
  const survey: Survey = { objects: [], failures: [] };
  const search = async (resource: Resource): Promise<void> => {
    for await (const metadata of view.metadata(objectPath(resource))) {
      const entry = listField(metadata, 'managedFields').find(isMark);
      const namespace = textField(metadata, 'namespace');
      const name = textField(metadata, 'name');
      if (!entry || !isNamespace(namespace) || !isName(name)) continue;
      const marks = marksIn(entry, resource).filter(({ user }) => isUser(user));
      if (marks.length > 0 || filters.user === undefined)
        survey.objects.push({ resource, namespace, name, apiVersion: textField(entry, 'apiVersion'), marks });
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

/** Takes the marks that passed the filters off the object, and leaves every other entry as it is. */
export async function liftMarks(config: KubeConfig, object: MarkedObject, user: string | undefined): Promise<void> {
  const { resource, namespace, name, marks } = object;
  const lifted = (entry: Json): Json[] => {
    const left = without(
      objectField(field(entry, 'fieldsV1'), MARKS_FIELD),
      marks.map(({ key }) => key),
    );
    const stays = isObject(entry) && user !== undefined && Object.keys(left).length > 0;
    return stays ? [{ ...entry, fieldsV1: { [MARKS_FIELD]: left } }] : [];
  };
  await new ObjectClient(config, objectPath(resource, namespace, name))
    .edit((live) => {
      const value = managedFieldsOf(live).flatMap((entry) => (isMark(entry) ? lifted(entry) : [entry]));
      // To the API server an empty list means no change, and `[{}]` means none.
      return [{ op: 'add', path: '/metadata/managedFields', value: value.length > 0 ? value : [{}] }];
    })
    .catch(unlessGone);
}
