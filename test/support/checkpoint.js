// Taking a control plane back to an earlier state, through etcd: in a moment, and whatever finalizers or webhooks say.
import { randomUUID } from 'node:crypto';
import { until } from './processes.js';

const ALL = { key: btoa('/registry/'), range_end: btoa('/registry0') };
/** The API server keeps these up by itself. */
const ITS_OWN = /^\/registry\/(apiregistration\.k8s\.io|leases\/kube-system|masterleases|peerserverleases)\//;
const OPERATIONS_A_CALL = 100;

async function etcd({ etcdUrl }, verb, body) {
  const response = await fetch(`${etcdUrl}/v3/kv/${verb}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** As plain data. */
export async function checkpoint(cluster) {
  const { kvs } = await etcd(cluster, 'range', ALL);
  return Object.fromEntries(kvs.filter(({ key }) => !ITS_OWN.test(atob(key))).map(({ key, value }) => [key, value]));
}

/** Admission and RBAC follow through watches. A webhook that can only fail, made last, shows when they have caught up. */
async function caughtUp(cluster) {
  const name = `settle-${randomUUID()}`;
  const path = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
  const webhook = {
    name: 'settle.example.com',
    clientConfig: { url: 'https://127.0.0.1:1' },
    rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['podtemplates'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const probe = { metadata: { name }, template: { spec: { containers: [{ name: 'a', image: 'a' }] } } };
  await cluster.call('POST', path, { metadata: { name }, webhooks: [webhook] });
  await until(
    async () => (await cluster.call('POST', '/api/v1/namespaces/default/podtemplates?dryRun=All', probe)).code === 500,
  );
  await cluster.call('DELETE', `${path}/${name}`);
}

export async function rollBack(cluster, saved) {
  const now = await checkpoint(cluster);
  // Definitions go last, so that their objects' deletions still reach watchers.
  const isDefinition = (key) => Number(atob(key).includes('/customresourcedefinitions/'));
  const added = Object.keys(now).filter((key) => !(key in saved));
  const operations = [
    ...added.sort((a, b) => isDefinition(a) - isDefinition(b)).map((key) => ({ request_delete_range: { key } })),
    ...Object.entries(saved).flatMap(([key, value]) => (now[key] === value ? [] : { request_put: { key, value } })),
  ];
  if (operations.length === 0) return;
  while (operations.length > 0) await etcd(cluster, 'txn', { success: operations.splice(0, OPERATIONS_A_CALL) });
  await caughtUp(cluster);
}
