// Reading the store as an administrator would, and writes that fill it.
import { NAMESPACE } from '../../scripts/install-manifest.js';
import { succeeded } from './control-plane.js';
import { httpsClient } from './https.js';
import { until } from './processes.js';

export const RECORDS = `/apis/patchguard.io/v1/namespaces/${NAMESPACE}/findings`;

export const recordsIn = async (cluster) => succeeded(await cluster.call('GET', RECORDS)).body.items;

export const storeIsServed = (cluster, token) =>
  until(async () => (await cluster.call('GET', RECORDS, undefined, { authorization: `Bearer ${token}` })).code === 200);

/** Calls a replica of an install as the API server does. */
export async function hooksOf(installed, replica) {
  const ca = atob((await installed.secret())['ca.crt']);
  const call = httpsClient(replica.port, { ca, servername: `patchguard.${NAMESPACE}.svc` });
  return async (stage, review) => succeeded(await call('POST', `/${stage}`, review)).body.response;
}
