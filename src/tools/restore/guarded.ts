import { once } from '../../engine/text/collections.js';
import { explainApiError } from '../../io/kube/api-error.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';
import { findInstalls, guards, type Hook, namespacesOf, type Operation } from '../../io/kube/hooks.js';
import { RestoreRefused } from './restore-plan.js';

/** Throws where `restore` may not write. */
export type WriteCheck = (resource: Resource, namespace: string, lostBy: Operation) => Promise<void>;

/** A restore writes with a person's rights, and a record of a kind that no hook guards was not made by a hook. */
export function onlyGuarded(view: ClusterView): WriteCheck {
  const hooks = once(async () => (await findInstalls(view)).flatMap((install) => install.hooks));
  const selects = once((hook: Hook) =>
    once(async (namespace: string) => (await namespacesOf(view, hook, namespace)).size > 0),
  );
  const whyNot = async (resource: Resource, namespace: string, lostBy: Operation): Promise<string | undefined> => {
    for (const hook of await hooks(undefined))
      if (guards(hook, resource, lostBy) && (namespace === '' || (await selects(hook)(namespace)))) return undefined;
    return `no hook of patchguard's guards ${resource.kind}${namespace && ` in ${namespace}`}`;
  };
  return async (resource, namespace, lostBy) => {
    const why = await whyNot(resource, namespace, lostBy).catch(
      (error: unknown) => `cannot tell what is guarded (${explainApiError(error)})`,
    );
    if (why) throw new RestoreRefused(`${why}. If you trust this finding, add --kind ${resource.kind}`);
  };
}
