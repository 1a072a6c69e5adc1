import { field, type Json, listField, textField } from '../../engine/fields/json.js';
import type { Install } from '../../io/kube/hooks.js';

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
