import { X509Certificate } from 'node:crypto';
import type { Issued } from '../../io/certificates/issue.js';
import { expiryOf, type KeyPair, problemWith } from '../../io/certificates/key-pair.js';

/** The contents of the certificate Secret. Users keep it across upgrades: docs/certificates.md has the format. */
export interface CertificateState {
  readonly serving: KeyPair;
  /** The pair that takes over once every API server trusts its CA. */
  readonly next?: KeyPair;
  readonly authorities: readonly string[];
  /** When this state was first seen in the webhook configurations. */
  readonly publishedAt?: number;
}

export interface Schedule {
  readonly lifetimeSeconds: number;
  /** How long each step of a renewal stands before the next. */
  readonly overlapMs: number;
  readonly checkEveryMs: number;
}

/** A renewal starts at half of the lifetime and takes two overlaps, in each of which every replica checks often. */
export function scheduleFor(lifetimeSeconds: number): Schedule {
  const overlapMs = Math.min(3_600_000, (lifetimeSeconds * 1000) / 12);
  return { lifetimeSeconds, overlapMs, checkEveryMs: Math.min(5000, overlapMs / 8) };
}

function signed(authority: string, { cert }: KeyPair): boolean {
  try {
    return new X509Certificate(cert).verify(new X509Certificate(authority).publicKey);
  } catch {
    return false;
  }
}

/** Undefined where the Secret is empty, or holds nothing that an API server would accept for `host`. */
export function readState(
  data: Readonly<Record<string, string>>,
  host: string,
  now: number,
): CertificateState | undefined {
  const authorities = data['ca.crt']?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----\n?/g) ?? [];
  const usable = (name: string): KeyPair | undefined => {
    const pair = { cert: data[`${name}.crt`] ?? '', key: data[`${name}.key`] ?? '' };
    if (problemWith(pair, now) || !new X509Certificate(pair.cert).checkHost(host)) return undefined;
    return authorities.some((authority) => signed(authority, pair)) ? pair : undefined;
  };
  const serving = usable('tls');
  const next = usable('next');
  if (!serving) return next && { serving: next, authorities };
  return { serving, next, authorities, publishedAt: Date.parse(data['published-at'] ?? '') || undefined };
}

export function writeState({ serving, next, authorities, publishedAt }: CertificateState): Record<string, string> {
  return {
    'tls.crt': serving.cert,
    'tls.key': serving.key,
    'ca.crt': authorities.join(''),
    ...(next && { 'next.crt': next.cert, 'next.key': next.key }),
    ...(publishedAt && { 'published-at': new Date(publishedAt).toISOString() }),
  };
}

/** With nothing in use, the new pair serves at once. Otherwise only its CA goes out for now. */
export function withNewPair(state: CertificateState | undefined, { ca, cert, key }: Issued): CertificateState {
  if (!state) return { serving: { cert, key }, authorities: [ca] };
  return { serving: state.serving, next: { cert, key }, authorities: [...state.authorities, ca] };
}

/** The step that is due, for a state that the webhook configurations are seen to hold. */
export function nextStep(
  state: CertificateState,
  now: number,
  schedule: Schedule,
): CertificateState | 'renew' | undefined {
  const { serving, next, authorities, publishedAt } = state;
  if (!next && authorities.length === 1) {
    return expiryOf(serving.cert) - now < (schedule.lifetimeSeconds * 1000) / 2 ? 'renew' : undefined;
  }
  if (publishedAt === undefined) return { ...state, publishedAt: now };
  if (now - publishedAt < schedule.overlapMs) return undefined;
  if (next) return { serving: next, authorities };
  return { serving, authorities: authorities.filter((authority) => signed(authority, serving)).slice(0, 1) };
}
