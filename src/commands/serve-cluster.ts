import { existsSync } from 'node:fs';
import type { EventsApi } from '../cluster/events-api.js';
import { InputError } from '../text/input-error.js';
import type { CertificateStore } from '../tls/secret-keeper.js';
import type { ServeFlags } from './flags.js';

const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/** What `serve` uses of a cluster: only from inside a Pod or with --kubeconfig, never through ~/.kube/config. */
export async function connect(flags: ServeFlags): Promise<{ eventsApi?: EventsApi; store?: CertificateStore }> {
  const { kubeconfig, certSecret, service, validatingWebhook, mutatingWebhook } = flags;
  const inPod = process.env.KUBERNETES_SERVICE_HOST !== undefined && existsSync(POD_TOKEN);
  if (certSecret && !service) throw new InputError('--cert-secret needs --service, the name to certify');
  if (!kubeconfig && !inPod) {
    if (certSecret) throw new InputError('--cert-secret needs a cluster: run in a Pod, or pass --kubeconfig');
    return {};
  }
  // The client costs about 70 MiB and a second to load.
  const { clientConfiguration, loadKubeConfig } = await import('../cluster/connection.js');
  const { eventsApi } = await import('../cluster/events-api.js');
  const { certificateStore } = await import('../cluster/certificate-store.js');
  const configuration = clientConfiguration(loadKubeConfig(kubeconfig ? { file: kubeconfig } : 'pod'));
  const names = certSecret &&
    service && { namespace: service.namespace, secret: certSecret, validatingWebhook, mutatingWebhook };
  return { eventsApi: eventsApi(configuration), store: names ? certificateStore(configuration, names) : undefined };
}
