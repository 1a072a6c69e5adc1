import { type Configuration, createConfiguration, type KubeConfig, ServerConfiguration } from '@kubernetes/client-node';

export const CALL_TIMEOUT_MS = 5000;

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
