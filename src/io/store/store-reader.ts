import type { KubeConfig } from '@kubernetes/client-node';
import { type JsonObject, textField } from '../../engine/fields/json.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { InputError } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';
import type { ReadObserver } from '../input/records.js';
import { explainApiError, statusOf } from '../kube/api-error.js';
import { hasKubeConfig, loadKubeConfig, type Target } from '../kube/kubeconfig.js';
import { storeApi } from './store-api.js';
import { toStoredFinding } from './store-record.js';
import { fromResource } from './store-resource.js';

export interface StoreSource extends Target {
  /** The namespace. */
  readonly store: string;
}

const OR_A_FILE = 'or name a findings log (- is standard input)';

function remedy(error: unknown, config: KubeConfig, namespace: string): string {
  const server = config.getCurrentCluster()?.server;
  const cause = explainApiError(error);
  switch (statusOf(error)) {
    case 404:
      return `${server} has no CRD findings.patchguard.io: upgrade the chart or apply deploy/install.yaml, ${OR_A_FILE}`;
    case 401:
      return `${server} refused your credentials: log in again, or choose others with --kubeconfig or --context`;
    case 403:
      return `you may not read the store (${cause}): ask for a Role with list on findings.patchguard.io in ${namespace}, or name the store's namespace with --store`;
    default:
      return `cannot read the store at ${server} (${cause}): check --kubeconfig and --context, ${OR_A_FILE}`;
  }
}

function read(resource: JsonObject, namespace: string, observer: ReadObserver): StoredFinding[] {
  try {
    return [toStoredFinding(fromResource(resource))];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    observer.problem(printable(`${namespace}/${textField(resource.metadata, 'name')}: ${error.message}`));
    return [];
  }
}

/** Streams the store's records, a page at a time. */
export async function* readStore(source: StoreSource, observer: ReadObserver): AsyncGenerator<StoredFinding> {
  const { store } = source;
  if (!hasKubeConfig(source))
    throw new InputError(`there is no cluster to read the store from: pass --kubeconfig, ${OR_A_FILE}`);
  const config = loadKubeConfig(source);
  try {
    for await (const { items } of storeApi(config, store).list('whole')) {
      for (const item of items) yield* read(item, store, observer);
    }
  } catch (error) {
    throw new InputError(remedy(error, config, store));
  }
}
