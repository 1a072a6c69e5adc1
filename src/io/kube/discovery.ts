import { field, type Json, listField, textField } from '../../engine/fields/json.js';
import type { KindName } from '../../engine/shape/api-version.js';

/** One resource in one API version. */
export interface Resource extends KindName {
  readonly plural: string;
  readonly hasStatus: boolean;
  readonly isNamespaced: boolean;
}

const segments = (...parts: string[]): string => parts.map((part) => part && `/${encodeURIComponent(part)}`).join('');

/** With no name, that of the collection. */
export function objectPath({ group, version, plural }: Resource, namespace = '', name = ''): string {
  return segments(group ? 'apis' : 'api', group, version, namespace && 'namespaces', namespace, plural, name);
}

export const DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

/** Those in one answer of aggregated discovery that can be listed and patched. */
export function resourcesIn(list: Json): Resource[] {
  return listField(list, 'items').flatMap((group) =>
    listField(group, 'versions').flatMap((version) =>
      listField(version, 'resources')
        .filter((resource) => ['list', 'patch'].every((verb) => listField(resource, 'verbs').includes(verb)))
        .map((resource) => ({
          group: textField(field(group, 'metadata'), 'name'),
          version: textField(version, 'version'),
          kind: textField(field(resource, 'responseKind'), 'kind'),
          plural: textField(resource, 'resource'),
          isNamespaced: field(resource, 'scope') === 'Namespaced',
          hasStatus: listField(resource, 'subresources').some((each) => textField(each, 'subresource') === 'status'),
        })),
    ),
  );
}
