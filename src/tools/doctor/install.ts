import { field, isObject, type Json, type JsonObject, listField, textField } from '../../engine/fields/json.js';
import type { ClusterView } from '../../io/kube/cluster-view.js';
import type { Resource } from '../../io/kube/discovery.js';

export const HOOKS = { mutate: 'mutating', validate: 'validating' } as const;
export type Stage = keyof typeof HOOKS;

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

export function guards({ webhook }: Hook, { group, plural }: Resource): boolean {
  const has = (rule: Json, list: string, ...names: string[]): boolean =>
    listField(rule, list).some((each) => each === '*' || names.includes(String(each)));
  return listField(webhook, 'rules').some(
    (rule) =>
      has(rule, 'operations', 'UPDATE') && has(rule, 'apiGroups', group) && has(rule, 'resources', plural, '*/*'),
  );
}

export const podOf = (deployment: Json | undefined): Json | undefined =>
  field(field(field(deployment, 'spec'), 'template'), 'spec');

/** A flag of `serve` as the Deployment sets it: an argument outranks the environment. */
export function flagOf(deployment: Json | undefined, flag: string): string | undefined {
  const containers = listField(podOf(deployment), 'containers');
  const container = containers.find((each) => textField(each, 'name') === 'patchguard') ?? containers[0];
  const args = listField(container, 'args').map(String);
  const at = args.findLastIndex((arg) => arg.split('=')[0] === `--${flag}`);
  if (at >= 0) {
    const next = args[at + 1];
    return args[at]?.split('=')[1] ?? (next === undefined || next.startsWith('-') ? 'true' : next);
  }
  const name = `PATCHGUARD_${flag.toUpperCase().replaceAll('-', '_')}`;
  const variable = listField(container, 'env').findLast((each) => textField(each, 'name') === name);
  return textField(variable, 'value') || undefined;
}

export const kubectlOn = ({ namespace, name }: Install, verb: string): string =>
  `kubectl -n ${namespace} ${verb} deployment/${name}`;

export const readTheLog = (install: Install): string =>
  `The replicas' log says why${install.namespace ? `: ${kubectlOn(install, 'logs')}` : '.'}`;
