import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Configuration, createConfiguration, KubeConfig, ServerConfiguration } from '@kubernetes/client-node';
import { InputError, messageOf } from '../text/input-error.js';

export const CALL_TIMEOUT_MS = 5000;

/** Which cluster a command is to reach. */
export interface Target {
  readonly kubeconfig?: string;
  readonly context?: string;
}

export function hasKubeConfig({ kubeconfig }: Target): boolean {
  return Boolean(kubeconfig || process.env.KUBECONFIG) || existsSync(join(homedir(), '.kube', 'config'));
}

export function loadKubeConfig(target: Target | 'pod'): KubeConfig {
  const config = new KubeConfig();
  try {
    if (target === 'pod') config.loadFromCluster();
    else if (target.kubeconfig) config.loadFromFile(target.kubeconfig);
    else config.loadFromDefault();
  } catch (error) {
    // A YAML error goes on to quote the lines around it, which hold credentials.
    throw new InputError(`cannot read the kubeconfig: ${messageOf(error).split('\n')[0]}`);
  }
  const context = target === 'pod' ? undefined : target.context;
  if (context) {
    if (!config.getContextObject(context))
      throw new InputError(`the kubeconfig has no context ${context}: \`kubectl config get-contexts\` lists them`);
    config.setCurrentContext(context);
  }
  if (!config.getCurrentCluster()) throw new InputError('the kubeconfig has no current context with a cluster');
  return config;
}

/** For the library's typed clients, which have no timeout of their own. */
export function clientConfiguration(config: KubeConfig): Configuration {
  return createConfiguration({
    baseServer: new ServerConfiguration(config.getCurrentCluster()?.server ?? '', {}),
    authMethods: { default: config },
    promiseMiddleware: [
      {
        async pre(request) {
          request.setSignal(AbortSignal.timeout(CALL_TIMEOUT_MS));
          request.setHeaderParam('User-Agent', 'patchguard');
          return request;
        },
        post: async (response) => response,
      },
    ],
  });
}
