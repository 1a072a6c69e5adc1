import { type Configuration, createConfiguration, KubeConfig, ServerConfiguration } from '@kubernetes/client-node';
import { InputError, messageOf } from '../text/input-error.js';

export const CALL_TIMEOUT_MS = 5000;

/** `source` is a kubeconfig file, or where to look for credentials without one. */
export function loadKubeConfig(source: { file: string } | 'pod' | 'as-kubectl'): KubeConfig {
  const config = new KubeConfig();
  try {
    if (source === 'pod') config.loadFromCluster();
    else if (source === 'as-kubectl') config.loadFromDefault();
    else config.loadFromFile(source.file);
  } catch (error) {
    // A YAML error goes on to quote the lines around it, which hold credentials.
    throw new InputError(`cannot read the kubeconfig: ${messageOf(error).split('\n')[0]}`);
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
