import { randomUUID } from 'node:crypto';
import { isIP } from 'node:net';
import type { KeyPair } from './key-pair.js';

export interface Issued extends KeyPair {
  readonly ca: string;
}

export const ISSUER_PREFIX = 'patchguard CA';
const CLOCK_SKEW_MS = 3_600_000;

/** A new CA and one serving certificate from it. The CA's key is thrown away, so nothing else can be signed. */
export async function issue(hosts: readonly string[], now: number, lifetimeSeconds: number): Promise<Issued> {
  const { generate } = await import('selfsigned'); // large, and needed about twice a year
  const common = {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(now - CLOCK_SKEW_MS),
    notAfterDate: new Date(now + lifetimeSeconds * 1000),
  } as const;
  // Two CAs share a bundle during a renewal, and clients pick the issuer by name.
  const ca = await generate([{ name: 'commonName', value: `${ISSUER_PREFIX} ${randomUUID()}` }], {
    ...common,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  const leaf = await generate([{ name: 'commonName', value: 'patchguard' }], {
    ...common,
    ca: { key: ca.private, cert: ca.cert },
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host })),
      },
    ],
  });
  const pem = (text: string): string => `${text.trim()}\n`;
  return { ca: pem(ca.cert), cert: pem(leaf.cert), key: pem(leaf.private) };
}
