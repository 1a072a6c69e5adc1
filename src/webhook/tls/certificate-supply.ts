import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { unique } from '../../engine/text/collections.js';
import { checkedAuthority, expiryOf, type KeyPair } from '../../io/certificates/key-pair.js';
import { readTextFile } from '../../io/input/text-file.js';
import { loadAndWatch } from '../../io/input/watch.js';
import { ensurePair, pairFiles, readPair } from './cert-dir.js';
import { scheduleFor } from './rotation.js';
import { type CertificateStore, SecretKeeper } from './secret-keeper.js';

export interface SupplyOptions {
  /** The Secret that holds the certificate. Without one, `certDir` does. */
  readonly store?: CertificateStore;
  readonly certDir: string;
  /** In seconds. */
  readonly certLifetime: number;
  /** The file of the CA that clients must have a certificate from. */
  readonly clientCa?: string;
  readonly host: string;
  readonly service?: { readonly namespace: string; readonly name: string };
}

export interface SupplyListener {
  loaded(expires: number): void;
  failed(error: unknown, hasLastGood: boolean): void;
}

type Install = (credentials: KeyPair & { readonly ca?: string }) => void;

const FIRST_CERTIFICATE_RETRY_MS = 1000;

/** The names by which an API server reaches a Service. */
function serviceHosts(service: SupplyOptions['service']): string[] {
  return service ? [`${service.name}.${service.namespace}.svc`] : [];
}

/** Keeps a server supplied with a certificate, from a folder or from a Secret. */
export class CertificateSupply {
  private readonly options: SupplyOptions;
  private readonly listener: SupplyListener;
  private readonly stopping = new AbortController();
  private install: Install = () => {};
  private pair: KeyPair | undefined;
  private clientCa: string | undefined;

  constructor(options: SupplyOptions, listener: SupplyListener) {
    this.options = options;
    this.listener = listener;
  }

  get isValid(): boolean {
    return this.pair !== undefined && expiryOf(this.pair.cert) > Date.now();
  }

  /** Calls `install` with the first certificate, and then resolves. Each later one follows, until `stop`. */
  async start(install: Install): Promise<void> {
    const { clientCa, store } = this.options;
    this.install = install;
    if (clientCa) {
      await this.watch([clientCa], async () => {
        this.clientCa = checkedAuthority(await readTextFile(clientCa, 1), clientCa);
        if (this.pair) this.use(this.pair);
      });
    }
    await (store ? this.keepFromSecret(store) : this.keepFromFolder());
  }

  /** A `start` that still waits for the Secret rejects. */
  stop(): void {
    this.stopping.abort();
  }

  private async keepFromFolder(): Promise<void> {
    const { certDir, certLifetime, service, host } = this.options;
    const ownAddress = isIP(host) && /^[0.:]+$/.test(host) ? [] : [host];
    const hosts = unique(['localhost', '127.0.0.1', ...ownAddress, ...serviceHosts(service)]);
    await ensurePair(certDir, hosts, certLifetime);
    await this.watch(pairFiles(certDir), async () => this.use(await readPair(certDir)));
  }

  private async keepFromSecret(store: CertificateStore): Promise<void> {
    const schedule = scheduleFor(this.options.certLifetime);
    const keeper = new SecretKeeper(store, serviceHosts(this.options.service), schedule);
    const wait = (ms: number): Promise<void> => sleep(ms, undefined, { signal: this.stopping.signal });
    const check = async (): Promise<void> => {
      try {
        const pair = await keeper.check(Date.now());
        if (pair.cert !== this.pair?.cert) this.use(pair);
      } catch (error) {
        this.failed(error);
      }
    };
    for (await check(); !this.pair; await check()) await wait(FIRST_CERTIFICATE_RETRY_MS);
    const keepChecking = async (): Promise<never> => {
      for (;;) await wait(schedule.checkEveryMs).then(check);
    };
    keepChecking().catch(() => {}); // only `stop` ends it
  }

  private watch(files: readonly string[], load: () => Promise<void>): Promise<void> {
    const loadUnlessStopped = async (): Promise<void> => (this.stopping.signal.aborted ? undefined : load());
    return loadAndWatch(files, loadUnlessStopped, (error) => this.failed(error));
  }

  private use(pair: KeyPair): void {
    this.install({ ...pair, ca: this.clientCa });
    this.pair = pair;
    this.listener.loaded(expiryOf(pair.cert));
  }

  private failed(error: unknown): void {
    this.listener.failed(error, this.pair !== undefined);
  }
}
