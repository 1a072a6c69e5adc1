import { createHmac } from 'node:crypto';
import { issue } from '../../io/certificates/issue.js';
import type { KeyPair } from '../../io/certificates/key-pair.js';
import { type CertificateState, nextStep, readState, type Schedule, withNewPair, writeState } from './rotation.js';

/** What the webhook configurations are to hold. */
export interface Publication {
  readonly caBundle: string;
  readonly token: string;
  /** During a renewal, the token that another replica may publish at any moment. */
  readonly nextToken?: string;
}

/** The Secret and the webhook configurations. A write returns false where another replica wrote first. */
export interface CertificateStore {
  read(): Promise<{ data: Record<string, string>; version: string }>;
  write(data: Record<string, string>, version: string): Promise<boolean>;
  publish(wanted: Publication, now: number): Promise<boolean>;
}

const TRIES_A_CHECK = 6;

/** Made from the private key, so that all replicas agree on it, and it is renewed with the certificate. */
const tokenOf = ({ key }: KeyPair): string =>
  createHmac('sha256', key).update('patchguard hook token').digest('hex').slice(0, 32);

function publicationOf({ authorities, serving, next }: CertificateState): Publication {
  return { caBundle: authorities.join(''), token: tokenOf(serving), nextToken: next && tokenOf(next) };
}

/** Keeps one certificate for all replicas. The Secret is the truth, and its resourceVersion settles every race. */
export class SecretKeeper {
  private readonly store: CertificateStore;
  private readonly hosts: readonly string[];
  private readonly schedule: Schedule;
  private lastGood: CertificateState | undefined;

  /** The first of `hosts` is the name that the API server asks for. */
  constructor(store: CertificateStore, hosts: readonly string[], schedule: Schedule) {
    this.store = store;
    this.hosts = hosts;
    this.schedule = schedule;
  }

  /** Takes any step that is due, and returns the pair to serve, whose CA the webhook configurations hold. */
  async check(now: number): Promise<KeyPair> {
    for (let tries = 0; tries < TRIES_A_CHECK; tries++) {
      const { data, version } = await this.store.read();
      const state = this.usable(data, now);
      if (state && !(await this.store.publish(publicationOf(state), now))) continue;
      this.lastGood = state ?? this.lastGood;
      const step = state ? nextStep(state, now, this.schedule) : 'renew';
      if (state && !step) return state.serving;
      await this.store.write(writeState(typeof step === 'object' ? step : await this.renewed(now)), version);
    }
    throw new Error('the certificate Secret or the webhook configurations keep changing');
  }

  /** An emptied Secret starts a renewal from what this replica serves, so that no call fails. */
  private async renewed(now: number): Promise<CertificateState> {
    const inUse = this.lastGood && this.usable(writeState(this.lastGood), now);
    return withNewPair(inUse, await issue(this.hosts, now, this.schedule.lifetimeSeconds));
  }

  private usable(data: Record<string, string>, now: number): CertificateState | undefined {
    return readState(data, this.hosts[0] ?? '', now);
  }
}
