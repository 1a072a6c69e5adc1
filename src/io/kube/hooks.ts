// patchguard's webhook configurations in a cluster.

import type { Json, JsonObject } from '../../engine/fields/json.js';
import { field, isObject, listField, objectField, textField } from '../../engine/fields/json.js';
import type { ClusterView } from './cluster-view.js';
import type { Resource } from './discovery.js';
import type { Stage } from './hook-path.js';

export const HOOKS = { mutate: 'mutating', validate: 'validating' } as const;

export interface Hook {
  readonly stage: Stage;
  readonly configuration: string;
  readonly webhook: JsonObject;
}

/** The hooks that call one Service. The chart gives the Deployment the same name. */
export interface Install {
  /** Empty where the hooks call a URL, whose origin is then the name. */
  readonly namespace: string;
  readonly name: string;
  readonly hooks: Hook[];
}

/** A release changes the names of the configurations, but not those of the webhooks in them. */
export async function findInstalls(view: ClusterView): Promise<Install[]> {
  const installs = new Map<string, Install>();
  for (const stage of ['mutate', 'validate'] as const) {
    for (const item of await view.list(`/apis/admissionregistration.k8s.io/v1/${HOOKS[stage]}webhookconfigurations`)) {
      for (const webhook of listField(item, 'webhooks').filter(isObject)) {
        if (webhook.name !== `${stage}.patchguard.io`) continue;
        const service = field(webhook.clientConfig, 'service');
        const namespace = textField(service, 'namespace');
        const name = textField(service, 'name') || new URL(textField(webhook.clientConfig, 'url')).origin;
        const install = installs.get(`${namespace}/${name}`) ?? { namespace, name, hooks: [] };
        install.hooks.push({ stage, configuration: textField(field(item, 'metadata'), 'name'), webhook });
        installs.set(`${namespace}/${name}`, install);
      }
    }
  }
  return [...installs.values()];
}

export type Operation = 'UPDATE' | 'DELETE';

export function guards({ webhook }: Hook, { group, plural }: Resource, operation: Operation = 'UPDATE'): boolean {
  const has = (rule: Json, list: string, ...names: string[]): boolean =>
    listField(rule, list).some((each) => each === '*' || names.includes(String(each)));
  return listField(webhook, 'rules').some(
    (rule) =>
      has(rule, 'operations', operation) && has(rule, 'apiGroups', group) && has(rule, 'resources', plural, '*/*'),
  );
}

export function guardedBy(installs: readonly Install[], resources: readonly Resource[]): Resource[] {
  const hooks = installs.flatMap((install) => install.hooks);
  return resources.filter((resource) => hooks.some((hook) => guards(hook, resource)));
}

/** As a query, so that the API server does the matching. */
export function selectorText(selector: Json | undefined): string {
  const labels = Object.entries(objectField(selector, 'matchLabels')).map(([key, value]) => `${key}=${value}`);
  const expressions = listField(selector, 'matchExpressions').map((each) => {
    const key = textField(each, 'key');
    const operator = textField(each, 'operator');
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    return `${key} ${operator.toLowerCase()} (${listField(each, 'values').join()})`;
  });
  return [...labels, ...expressions].join();
}

const MAX_NAMESPACES = 10_000;

/** The namespaces whose writes the hook is sent: of all, or of the one that is named. */
export async function namespacesOf(
  view: ClusterView,
  { webhook }: Hook,
  only?: string,
): Promise<Set<Json | undefined>> {
  const terms = [selectorText(webhook.namespaceSelector), only && `kubernetes.io/metadata.name=${only}`];
  const selected = await view.sample('/api/v1/namespaces', MAX_NAMESPACES, terms.filter(Boolean).join());
  return new Set(selected.map(({ name }) => name));
}
