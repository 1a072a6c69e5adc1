import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { InputError, messageOf } from '../../engine/text/input-error.js';

export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

export function expiryOf(cert: string): number {
  return Date.parse(new X509Certificate(cert).validTo);
}

/** Why the pair cannot be served, or undefined if it can. */
export function problemWith({ cert, key }: KeyPair, now: number): string | undefined {
  try {
    const certificate = new X509Certificate(cert);
    if (!certificate.checkPrivateKey(createPrivateKey(key))) return 'tls.key does not belong to tls.crt';
    createSecureContext({ cert, key });
    return expiryOf(cert) > now ? undefined : `tls.crt expired on ${certificate.validTo}`;
  } catch (error) {
    return `tls.crt and tls.key must be a PEM certificate and its key (${messageOf(error)})`;
  }
}

/** OpenSSL takes a CA file with no certificate in it, and then refuses every client. */
export function checkedAuthority(pem: string, source: string): string {
  try {
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new InputError(`${source} holds no PEM certificate`);
  }
}
