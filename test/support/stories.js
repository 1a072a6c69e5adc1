// Short stories of named writers, for a real API server. story-verdicts.ts says what patchguard makes of each.
import { ConfigMap, Deployment, Gadget, Machine, OpenStackCluster, Service, Widget } from './kinds.js';
import { condition } from './objects.js';

const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };

const spec = { size: 1, zone: 'a', tier: 'gold', network: { vpc: 'main', dns: 'internal' } };
const status = { phase: 'Ready', address: '192.0.2.7', image: 'noble', hardware: { cpus: 8 } };
const conditions = (...types) => types.map((type) => condition(type));
const part = (name, more) => ({ name, image: 'v1', ...more });
const owner = (name, more) => ({ apiVersion: 'example.com/v1', kind: 'Gadget', name, uid: name, ...more });
const pods = (podSpec) => {
  const labels = { app: 'shop' };
  return { spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } } };
};

// A step takes the object of `objectIn` and makes one request. A name that starts with `kubectl` is a person's.
const as = (object, name) => (name.startsWith('kubectl') ? object.person(name) : object.controller(name));
const creates = (name, fields) => (object) => as(object, name).create(fields);
const patches = (name, patch) => (object) => as(object, name).merge(patch);
const reports = (name, status) => (object) => as(object, name).merge({ status }, '/status');
const applies = (name, fields) => (object) => as(object, name).apply(fields);
const replaces = (name, fields) => (object) => as(object, name).update((live) => Object.assign(live, fields));
const deletes = (name) => (object) => as(object, name).delete();
/** A controller that sets `fieldManager`, so that even a bare removal names it. */
const signs = (name, patch, subresource) => (object) =>
  object.controller(name, { fieldManager: name }).merge(patch, subresource);
const isRefused = (code, step) => Object.assign((object) => step(object), { code });

const installed = creates('installer', { spec });
const provisioned = reports('provider', status);
const dropsNetwork = { spec: { port: 443, network: null } };
const forgetsOwners = { metadata: { managedFields: [{}] } };

/** Each story is a kind, and the steps that one object of it goes through. */
export const STORIES = {
  'a write announces its removal': [
    Widget,
    installed,
    patches('mesh', { ...dropsNetwork, metadata: { annotations: { 'patchguard.io/allow-removal': 'spec.network' } } }),
  ],
  'an announcement is left from an earlier write': [
    Widget,
    creates('installer', { metadata: { annotations: { 'patchguard.io/allow-removal': 'spec.network' } }, spec }),
    patches('mesh', dropsNetwork),
  ],
  'a finalizer goes during deletion': [
    Widget,
    creates('installer', { metadata: { finalizers: ['example.com/dns', 'example.com/disk'] }, spec }),
    deletes('kubectl'),
    patches('janitor', { metadata: { finalizers: ['example.com/disk'], labels: { swept: 'yes' } } }),
  ],
  "a candidate releases another's Lease": [
    Lease,
    creates('leader', { spec: { holderIdentity: 'leader', leaseDurationSeconds: 15 } }),
    patches('candidate', { spec: { holderIdentity: null, leaseDurationSeconds: 1 } }),
  ],

  'a Service stops being a load balancer': [
    Service,
    creates('installer', { spec: { type: 'LoadBalancer', ports: [{ port: 80, nodePort: 30_080 }] } }),
    reports('balancer', { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } }),
    patches('mesh', { spec: { type: 'ClusterIP' } }),
  ],

  "a Machine's own creator drops its bootstrap": [
    Machine,
    creates('installer', { spec: { version: 'v1', clusterName: 'lab', bootstrap: { dataSecretName: 'join' } } }),
    patches('installer', { spec: { version: 'v2', bootstrap: null } }),
  ],
  "an applier empties a Machine's spec": [
    Machine,
    applies('gitops', { spec: { providerID: 'metal://7' } }),
    isRefused(422, applies('gitops', { spec: {} })), // pruning leaves `spec: null`
  ],
  'a required reference goes, and only the mutating hook sees it': [
    OpenStackCluster,
    creates('installer', { spec: { region: 'north', identityRef: { name: 'cloud' } } }),
    isRefused(422, patches('mesh', { spec: { port: 443, identityRef: null } })),
  ],

  'an old client sends the one field of spec that it knows': [
    Widget,
    installed,
    replaces('mesh', { spec: { port: 443 } }),
  ],
  'a provider wipes its own status': [
    Widget,
    installed,
    provisioned,
    reports('provider', { phase: 'New', address: null, image: null, hardware: null }),
  ],
  'a provider starts its status over for a new generation': [
    Widget,
    installed,
    reports('provider', { ...status, observedGeneration: 1 }),
    reports('provider', { phase: 'New', address: null, image: null, hardware: null, observedGeneration: 2 }),
  ],
  "a named writer wipes another's data": [
    ConfigMap,
    creates('installer', { data: { host: 'db', port: '5432' } }),
    signs('janitor', { data: null }),
  ],

  'a typed client leaves out zero values': [
    Widget,
    creates('installer', { spec: { ...spec, paused: false, retries: 0, endpoint: { host: '', port: 0 } } }),
    replaces('mesh', { spec: { ...spec, port: 443 } }),
  ],

  'a person edits a subtree away': [Widget, installed, patches('kubectl-edit', dropsNetwork)],
  "a person's patch repeats a list item in part": [
    Widget,
    creates('installer', { spec: { parts: [part('web', { limits: { cpu: 2 } })] } }),
    patches('kubectl-patch', { spec: { parts: [{ name: 'web', image: 'v2' }] } }),
  ],
  'a Deployment switches its strategy': [
    Deployment,
    creates('installer', pods({ containers: [part('web')] })),
    patches('tuner', { spec: { strategy: { type: 'Recreate', rollingUpdate: null } } }),
  ],
  'a controller adopts an object from a plain owner': [
    Widget,
    creates('installer', { metadata: { ownerReferences: [owner('pool')] }, spec }),
    patches('adopter', { metadata: { ownerReferences: [owner('set', { controller: true })] } }),
  ],
  'a controller consumes one annotation': [
    Widget,
    creates('installer', { metadata: { annotations: { restart: 'now', team: 'blue' } }, spec }),
    patches('restarter', { metadata: { annotations: { restart: null } }, spec: { restarts: 1 } }),
  ],
  "a keyed condition loses another's message": [
    Deployment,
    creates('installer', pods({ containers: [part('web')] })),
    reports('rollout', { conditions: [{ type: 'Available', status: 'False', message: 'waiting' }] }),
    reports('prober', { conditions: [{ type: 'Available', status: 'True' }] }),
  ],

  'an object with no managedFields loses a subtree and a scalar': [
    Widget,
    installed,
    patches('migrator', forgetsOwners),
    patches('mesh', { spec: { port: 443, network: null, zone: null } }),
  ],

  'an owner drops its subtree': [Widget, installed, patches('installer', dropsNetwork)],
  'a co-owner drops a subtree that it shares': [
    Widget,
    installed,
    applies('mesh', { spec: { network: spec.network } }),
    patches('mesh', dropsNetwork),
  ],
  'an owner drops the fields of a map that another made': [
    Widget,
    creates('installer', { spec: { size: 1, zone: 'a', network: {} } }),
    patches('mesh', { spec: { network: { vpc: 'main' } } }),
    patches('mesh', dropsNetwork),
  ],
  'one binary swaps its finalizers': [
    Widget,
    creates('operator', { metadata: { finalizers: ['example.com/dns'] }, spec }),
    patches('operator', { metadata: { finalizers: ['example.com/disk'] } }),
  ],
  'a subtree goes under the shared name manager': [
    Widget,
    creates('manager', { spec }),
    patches('manager', dropsNetwork),
  ],
  'an applier prunes one subtree': [
    Widget,
    applies('gitops', { spec }),
    applies('gitops', { spec: { size: 2, zone: 'a', tier: 'gold' } }),
  ],
  'an applier prunes most of its spec': [Widget, applies('gitops', { spec }), applies('gitops', { spec: { size: 1 } })],

  'a stranger removes a subtree and sets nothing': [Widget, installed, patches('janitor', { spec: { network: null } })],
  'a stranger removes a scalar and sets nothing': [Widget, installed, patches('janitor', { spec: { zone: null } })],
  'an owner that named itself before removes a subtree and sets nothing': [
    Widget,
    installed,
    signs('installer', { spec: { size: 2 } }),
    patches('installer', { spec: { network: null } }),
  ],
  'an unknown writer removes status and sets nothing': [
    Widget,
    installed,
    provisioned,
    reports('janitor', { hardware: null }),
  ],
  "a named writer removes another's status and sets nothing": [
    Widget,
    installed,
    provisioned,
    signs('janitor', { status: { hardware: null } }, '/status'),
  ],

  'a write drops a subtree and managedFields with it': [
    Widget,
    installed,
    patches('migrator', { ...dropsNetwork, ...forgetsOwners }),
  ],
  'a subtree that Velero restored goes': [Widget, creates('velero', { spec }), patches('mesh', dropsNetwork)],
  "a key goes from a Service's atomic selector": [
    Service,
    creates('installer', { spec: { selector: { app: 'shop', track: 'stable' }, ports: [{ port: 80 }] } }),
    patches('canary', { metadata: { labels: { canary: 'on' } }, spec: { selector: { track: null } } }),
  ],
  'one of three atomic conditions goes': [
    Widget,
    installed,
    reports('provider', { conditions: conditions('Ready', 'Synced', 'Retrying') }),
    reports('prober', { conditions: conditions('Ready', 'Synced', 'Probed') }),
  ],
  'an atomic list of named items shrinks to one': [
    Widget,
    creates('installer', { spec: { size: 1, users: [{ name: 'ana' }, { name: 'bo' }, { name: 'cy' }] } }),
    patches('directory', { spec: { users: [{ name: 'di' }] } }),
  ],
  'a subtree becomes a scalar': [Widget, installed, patches('mesh', { spec: { network: 'default' } })],
  'a flag goes': [
    Widget,
    creates('installer', { spec: { ...spec, paused: true } }),
    patches('mesh', { spec: { port: 443, paused: null } }),
  ],
  'a nested field gives way to one sibling': [
    Widget,
    installed,
    patches('mesh', { spec: { network: { dns: null, resolver: 'mesh' } } }),
  ],
  'every owner reference goes': [
    Widget,
    creates('installer', { metadata: { ownerReferences: [owner('pool')] }, spec }),
    patches('releaser', { metadata: { ownerReferences: null, labels: { released: 'yes' } } }),
  ],
  "a renamed provider changes its old name's status and drops a scalar": [
    Widget,
    installed,
    provisioned,
    reports('provider-v2', { phase: 'Moving', address: null }),
  ],
  'a person replaces the object': [
    Widget,
    installed,
    replaces('kubectl-replace', { spec: { size: 2, zone: 'a', tier: 'gold' } }),
  ],
  'a client-side apply drops a subtree': [
    Widget,
    installed,
    patches('kubectl-client-side-apply', {
      ...dropsNetwork,
      metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"port":443}}' } },
    }),
  ],
  'Helm empties a value': [Widget, installed, patches('helm', { spec: { size: 2, zone: '' } })],

  "a controller drops another's subtree": [Widget, installed, patches('mesh', dropsNetwork)],
  'a controller drops a subtree that two others share': [
    Widget,
    installed,
    applies('gitops', { spec: { network: { vpc: 'main' } } }),
    patches('mesh', dropsNetwork),
  ],
  "a controller empties another's map": [
    Widget,
    installed,
    patches('mesh', { spec: { port: 443, network: { vpc: null, dns: null } } }),
  ],
  "an owner drops its map with another's field inside": [
    Widget,
    installed,
    patches('tuner', { spec: { network: { mtu: 9000 } } }),
    patches('installer', dropsNetwork),
  ],
  "an applier prunes its item with another's field inside": [
    Widget,
    applies('gitops', { spec: { size: 1, parts: [part('web'), part('cache')] } }),
    patches('tuner', { spec: { parts: [part('web'), part('cache', { limits: { cpu: 2 } })] } }),
    applies('gitops', { spec: { size: 2, parts: [part('web')] } }),
  ],
  'a controller drops all labels and finalizers': [
    ConfigMap,
    creates('installer', { metadata: { labels: { team: 'blue' }, finalizers: ['example.com/dns'] }, data: { a: '1' } }),
    patches('syncer', { metadata: { labels: null, finalizers: null }, data: { b: '2' } }),
  ],
  'a merge patch drops an injected container': [
    Deployment,
    applies('gitops', pods({ containers: [part('web')] })),
    applies('mesh', { spec: { template: { spec: { containers: [part('proxy')] } } } }),
    patches('tuner', { spec: { minReadySeconds: 5, template: { spec: { containers: [part('web')] } } } }),
  ],
  'the first writer of status replaces all atomic conditions': [
    Widget,
    installed,
    reports('prober', {}),
    reports('provider', { conditions: conditions('Ready', 'Synced') }),
    reports('prober', { conditions: conditions('Probed') }),
  ],
  'status goes on a kind with no status subresource': [
    Gadget,
    creates('installer', { spec, status }),
    patches('prober', { status: { probed: 'yes', hardware: null } }),
  ],
  'a subtree goes during deletion': [
    Widget,
    creates('installer', { metadata: { finalizers: ['example.com/dns'] }, spec }),
    deletes('kubectl'),
    patches('mesh', dropsNetwork),
  ],

  'an autoscaler scales to zero': [
    Deployment,
    creates('installer', pods({ containers: [part('web')] })),
    (object) => object.controller('autoscaler').merge({ spec: { replicas: 0 } }, '/scale'),
  ],
};
