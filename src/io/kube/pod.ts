import { existsSync } from 'node:fs';

const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/** Apart from the client, so that a server with no cluster need not load that to find out. */
export const isInPod = (): boolean => process.env.KUBERNETES_SERVICE_HOST !== undefined && existsSync(POD_TOKEN);
