// CustomResourceDefinitions, and putting them into the test control plane.
import { succeeded } from './control-plane.js';
import { until } from './processes.js';

export const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export const text = { type: 'string' };
export const integer = { type: 'integer' };
export const struct = (properties, more) => ({ type: 'object', properties, ...more });

/** `specs` has the schema of `spec` for each version. The first is the stored one. */
export function definitionOf(group, kind, specs, more) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = Object.entries(specs).map(([name, spec], at) => ({
    name,
    served: true,
    storage: at === 0,
    schema: { openAPIV3Schema: struct({ spec }) },
  }));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions, ...more },
  };
}

/** Creates or upgrades it. */
export async function applyDefinition(cluster, definition) {
  const path = `${DEFINITIONS}/${definition.metadata.name}?fieldManager=installer&force=true`;
  succeeded(await cluster.call('PATCH', path, definition, { 'content-type': 'application/apply-patch+yaml' }));
}

export const openApiIndex = async (cluster) => JSON.parse((await cluster.call('GET', '/openapi/v3')).raw).paths;

/** The document of one apiVersion, as text. */
export async function openApiDocument(cluster, apiVersion) {
  const { serverRelativeURL } = (await openApiIndex(cluster))[`${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`];
  return succeeded(await cluster.call('GET', serverRelativeURL)).raw;
}

/** The API server publishes a CRD a moment after it takes it. */
export async function awaitPublished(cluster, { spec: { group, names, versions } }) {
  for (const { name } of versions.filter(({ served }) => served)) {
    await until(async () => (await openApiDocument(cluster, `${group}/${name}`)).includes(`.${name}.${names.kind}"`));
  }
}

/** One of everything that a schema can say. */
export const EVERYTHING = struct(
  {
    name: { type: 'string', default: '' },
    enabled: { type: 'boolean', default: false },
    size: { type: 'integer', format: 'int64', default: 0 },
    port: { 'x-kubernetes-int-or-string': true, default: 'http' },
    note: { type: 'string', nullable: true },
    'max-size': integer,
    empty: { type: 'object' },
    anything: { 'x-kubernetes-preserve-unknown-fields': true },
    values: struct({ known: text }, { 'x-kubernetes-preserve-unknown-fields': true, default: { known: 'a' } }),
    labels: { type: 'object', additionalProperties: text },
    template: struct({ spec: struct({ image: text }) }, { 'x-kubernetes-embedded-resource': true }),
    manifest: { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
    zones: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
    taints: { type: 'array', items: struct({ key: text, value: text }) },
    ports: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['protocol', 'port'],
      items: struct({ port: integer, protocol: { type: 'string', default: 'TCP' } }, { required: ['port'] }),
    },
    source: struct({ git: text, helm: text }, { oneOf: [{ required: ['helm'] }, { required: ['git'] }] }),
  },
  {
    required: ['source', 'name'],
    'x-kubernetes-validations': [
      { rule: '!has(self.max__dash__size) || self.size <= self.max__dash__size' },
      { rule: 'self.name == oldSelf.name' },
    ],
  },
);
