// Small custom kinds for the tests. Three borrow the names of real kinds, and keep only what their incidents need.
const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const withFields = (properties, required) => ({ ...open, properties, required });
const keyedBy = (key) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': [key],
  items: withFields({ [key]: { type: 'string' } }, [key]),
});

function custom(group, version, kind, { spec = open, subresources = { status: {} }, scope = 'Namespaced' } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec, status: open } } };
  const definition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, subresources, schema }],
    },
  };
  return { apiVersion: `${group}/${version}`, kind, plural, scope, definition };
}

export const Widget = custom('example.com', 'v1', 'Widget', {
  spec: withFields({
    parts: keyedBy('name'),
    accounts: { type: 'array', items: { type: 'integer' }, 'x-kubernetes-list-type': 'set' },
  }),
  subresources: { status: {}, scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' } },
});
/** Its status is stored with the rest of it. */
export const Gadget = custom('example.com', 'v1', 'Gadget', { subresources: {} });
export const Region = custom('example.com', 'v1', 'Region', { scope: 'Cluster' });
export const OpenStackCluster = custom('infrastructure.cluster.x-k8s.io', 'v1beta1', 'OpenStackCluster', {
  spec: withFields({ identityRef: open }, ['identityRef']),
});
export const Machine = custom('cluster.x-k8s.io', 'v1beta1', 'Machine');
export const FleetCluster = custom('fleet.cattle.io', 'v1alpha1', 'Cluster');
export const CUSTOM_KINDS = [Widget, Gadget, Region, OpenStackCluster, Machine, FleetCluster];

export const Secret = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
export const ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const Service = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
export const Deployment = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments' };
