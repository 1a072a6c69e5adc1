// Reading the store as an administrator would, and writes that fill it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { NAMESPACE } from '../../scripts/install-manifest.js';
import { succeeded } from './control-plane.js';
import { applyDefinition } from './definitions.js';
import { httpsClient } from './https.js';
import { ROOT, until } from './processes.js';

export const RECORDS = `/apis/patchguard.io/v1/namespaces/${NAMESPACE}/findings`;

export const recordsIn = async (cluster) => succeeded(await cluster.call('GET', RECORDS)).body.items;

export const storeIsServed = (cluster, token) =>
  until(async () => (await cluster.call('GET', RECORDS, undefined, { authorization: `Bearer ${token}` })).code === 200);

/** Calls a replica of an install as the API server does. */
export async function hooksOf(installed, replica) {
  const ca = atob((await installed.secret())['ca.crt']);
  const call = httpsClient(replica.port, { ca, servername: `patchguard.${NAMESPACE}.svc` });
  const [mutate, validate] = await installed.paths();
  const paths = { mutate, validate };
  return async (stage, review) => succeeded(await call('POST', paths[stage], review)).body.response;
}

export const HOME_FLAGS = ['--store', NAMESPACE, '--policies', NAMESPACE];

/** The namespace and the CRDs of the install, for a replica that a test starts by itself. */
export async function installDefinitions(cluster) {
  await cluster.createNamespace(NAMESPACE);
  const objects = parseAllDocuments(readFileSync(join(ROOT, 'deploy/install.yaml'), 'utf8')).map((each) => each.toJS());
  for (const definition of objects.filter((object) => object?.kind === 'CustomResourceDefinition')) {
    await applyDefinition(cluster, definition);
    const path = `/apis/patchguard.io/v1/namespaces/${NAMESPACE}/${definition.spec.names.plural}`;
    await until(async () => (await cluster.call('GET', path)).code === 200);
  }
}
