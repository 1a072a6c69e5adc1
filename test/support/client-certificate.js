import { generate } from 'selfsigned';
import { scratchFile } from './processes.js';

/** A CA, and a client certificate from it, as an API server would be given. */
export async function clientCertificate() {
  const options = { keyType: 'ec', algorithm: 'sha256' };
  const ca = await generate([{ name: 'commonName', value: 'webhook clients' }], {
    ...options,
    extensions: [{ name: 'basicConstraints', cA: true }],
  });
  const client = await generate([{ name: 'commonName', value: 'kube-apiserver' }], {
    ...options,
    ca: { cert: ca.cert, key: ca.private },
    extensions: [{ name: 'extKeyUsage', clientAuth: true }],
  });
  return { caFile: scratchFile('ca.crt', ca.cert), pair: { cert: client.cert, key: client.private } };
}
