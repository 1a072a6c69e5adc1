import type { KubeConfig } from '@kubernetes/client-node';
import { apiVersionOf, splitApiVersion } from '../../engine/shape/api-version.js';
import { ClusterView } from '../../io/kube/cluster-view.js';
import { objectPath, type Resource } from '../../io/kube/discovery.js';
import type { Operation } from '../../io/kube/hooks.js';
import type { Named } from './choose-deleted.js';
import { onlyGuarded, type WriteCheck } from './guarded.js';
import { ObjectClient } from './object-client.js';
import { RestoreRefused } from './restore-plan.js';

/** Finds the objects that findings name in the cluster. */
export class Targets {
  readonly isPlan: boolean;
  private readonly config: KubeConfig;
  private readonly view: ClusterView;
  private readonly checkWrite?: WriteCheck;
  private served?: Promise<Resource[]>;

  constructor(config: KubeConfig, { apply, isKindNamed }: { readonly apply: boolean; readonly isKindNamed: boolean }) {
    this.isPlan = !apply;
    this.config = config;
    this.view = new ClusterView(config);
    this.checkWrite = isKindNamed ? undefined : onlyGuarded(this.view);
  }

  /** For when a CRD has come back. */
  forgetKinds(): void {
    this.served = undefined;
  }

  /** Through any version of its kind. */
  async reader(named: Named): Promise<ObjectClient> {
    const { group } = splitApiVersion(named.apiVersion);
    return this.clientOf(named, await this.resourceOf(named, (each) => each.group === group));
  }

  /** `lostBy` is the operation that a hook must guard, for the finding to be believed. */
  async writer(named: Named, lostBy: Operation): Promise<ObjectClient> {
    const resource = await this.resourceOf(named, (each) => apiVersionOf(each) === named.apiVersion);
    await this.checkWrite?.(resource, named.namespace, lostBy);
    return this.clientOf(named, resource);
  }

  private async resourceOf({ kind, apiVersion }: Named, fits: (resource: Resource) => boolean): Promise<Resource> {
    this.served ??= this.view.served();
    const resource = (await this.served).find((each) => each.kind === kind && fits(each));
    if (resource) return resource;
    throw new RestoreRefused(`this cluster does not serve ${kind} in ${apiVersion}, the version in the finding`);
  }

  private clientOf({ namespace, name }: Named, resource: Resource): ObjectClient {
    const path = objectPath(resource, resource.isNamespaced ? namespace : '', name);
    return new ObjectClient(this.config, path, { hasStatus: resource.hasStatus, isPlan: this.isPlan });
  }
}
