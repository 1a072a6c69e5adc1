// Five incidents from management clusters. Each `play` returns the responses that the controller got.
import { setTimeout as sleep } from 'node:timers/promises';
import { times } from './actors.js';
import { FleetCluster, Machine, OpenStackCluster, Widget } from './kinds.js';

export const OPENSTACK_SPEC = {
  identityRef: { name: 'cloud-credentials', cloudName: 'lab' },
  externalNetwork: { filter: { name: 'public' } },
  managedSubnets: [{ cidr: '192.0.2.0/24' }],
};

export const replacedSpec = {
  title: 'A control plane provider replaces a whole spec',
  kind: OpenStackCluster,
  async play(object) {
    await object.person().create({ spec: OPENSTACK_SPEC });
    const value = { apiServerFixedIP: '192.0.2.9', apiServerPort: 6443 };
    return [await object.controller('control-plane').jsonPatch([{ op: 'replace', path: '/spec', value }])];
  },
};

export const endlessApply = {
  title: 'An add-on provider applies the same object forever',
  kind: FleetCluster,
  async play(object) {
    const apply = () =>
      object.controller('addon').apply({ metadata: { annotations: {} }, spec: { kubeConfigSecret: 'lab' } });
    await apply();
    return times(35, () => sleep(40).then(apply));
  },
};

export const staleMergePatch = {
  title: 'A machine provider retries a whole stale Machine as a merge patch',
  kind: Machine,
  async play(object) {
    const { body: copy } = await object.person().create({ spec: { clusterName: 'lab', failureDomain: 'zone-a' } });
    await object.controller('placement').merge({ spec: { failureDomain: 'zone-b' } });
    return times(3, () =>
      object.controller('machine-provider').merge({ ...copy, spec: { ...copy.spec, providerID: 'remote://m' } }),
    );
  },
};

export const outranCache = {
  title: 'A machine controller writes status faster than its cache catches up',
  kind: Machine,
  async play(object) {
    const { body: cached } = await object.person().create({ spec: { clusterName: 'lab' } });
    const write = (phase) => object.controller('machine').put({ ...cached, status: { phase } }, '/status');
    return [await write('Provisioning'), await write('Provisioned')];
  },
};

export const threeWriteSites = {
  title: 'An operator loses status to a spec update, then conflicts from three write sites',
  kind: Widget,
  async play(object) {
    const operator = object.controller('host-operator');
    await object.person().create({ spec: { online: true } });
    await operator.merge({ status: { phase: 'Registering' } }, '/status');
    const first = await operator.update((host) => {
      Object.assign(host.status, { provisioning: { state: 'provisioned' }, poweredOn: true });
      host.spec.image = 'node-v2';
    });
    await object.controller('inventory').merge({ metadata: { labels: { rack: 'r7' } } });
    const copy = first.body;
    const sites = [
      () => operator.put({ ...copy, spec: { ...copy.spec, image: 'node-v3' } }),
      () => operator.put({ ...copy, status: { phase: 'Ready' } }, '/status'),
      () => operator.put({ ...copy, metadata: { ...copy.metadata, finalizers: ['example.com/host'] } }),
    ];
    return [first, ...(await times(74, (turn) => sites[turn % 3]()))];
  },
};

export const INCIDENTS = [replacedSpec, endlessApply, staleMergePatch, outranCache, threeWriteSites];
