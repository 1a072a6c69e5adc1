import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { readTextFile } from '../input/text-file.js';
import { loadAndWatch } from '../input/watch.js';
import type { AdmissionServer } from '../server/admission-server.js';
import { throttled } from '../sinks/log.js';
import type { Metrics } from '../sinks/metrics.js';
import { messageOf } from '../text/input-error.js';
import { unique } from '../text/phrases.js';
import { ensurePair, pairFiles, readPair } from '../tls/cert-dir.js';
import { checkedAuthority, expiryOf, type KeyPair } from '../tls/key-pair.js';
import { scheduleFor } from '../tls/rotation.js';
import { type CertificateStore, SecretKeeper } from '../tls/secret-keeper.js';
import type { ServeFlags } from './flags.js';

/** The names by which an API server reaches a Service given as NAMESPACE/NAME. */
function serviceHosts(service: ServeFlags['service']): string[] {
  return service ? [`${service.name}.${service.namespace}.svc`] : [];
}

/** Keeps the admission server supplied with a certificate, from a folder or from a Secret. */
export class CertificateSupply {
  private readonly server: AdmissionServer;
  private readonly flags: ServeFlags;
  private readonly metrics: Metrics;
  private readonly log: Logger;
  private readonly complain: (message: string, details: object) => void;
  private pair: KeyPair | undefined;
  private clientCa: string | undefined;

  constructor(server: AdmissionServer, flags: ServeFlags, metrics: Metrics, log: Logger) {
    this.server = server;
    this.flags = flags;
    this.metrics = metrics;
    this.log = log;
    this.complain = throttled(log);
  }

  get isValid(): boolean {
    return this.pair !== undefined && expiryOf(this.pair.cert) > Date.now();
  }

  /** Resolves once there is a certificate to serve. */
  async start(store: CertificateStore | undefined): Promise<void> {
    const { clientCa, certDir, certLifetime, service, host } = this.flags;
    if (clientCa) {
      await this.watch([clientCa], async () => {
        this.clientCa = checkedAuthority(await readTextFile(clientCa, 1), clientCa);
        if (this.pair) this.use(this.pair);
      });
    }
    if (store) return this.keepFromSecret(store);
    const ownAddress = isIP(host) && /^[0.:]+$/.test(host) ? [] : [host];
    await ensurePair(
      certDir,
      unique(['localhost', '127.0.0.1', ...ownAddress, ...serviceHosts(service)]),
      certLifetime,
    );
    await this.watch(pairFiles(certDir), async () => this.use(await readPair(certDir)));
  }

  private async keepFromSecret(store: CertificateStore): Promise<void> {
    const schedule = scheduleFor(this.flags.certLifetime);
    const keeper = new SecretKeeper(store, serviceHosts(this.flags.service), schedule);
    const check = async (): Promise<void> => {
      try {
        const pair = await keeper.check(Date.now());
        if (pair.cert !== this.pair?.cert) this.use(pair);
      } catch (error) {
        this.failed(error);
      }
    };
    for (await check(); !this.pair; await check()) await sleep(1000);
    const keepChecking = async (): Promise<never> => {
      for (;;) await sleep(schedule.checkEveryMs).then(check);
    };
    void keepChecking();
  }

  private watch(files: readonly string[], load: () => Promise<void>): Promise<void> {
    return loadAndWatch(files, load, (error) => this.failed(error));
  }

  private use(pair: KeyPair): void {
    this.server.useCertificate({ ...pair, ca: this.clientCa });
    this.pair = pair;
    this.metrics.certificateExpiry.set(expiryOf(pair.cert) / 1000);
    this.log.info({ expires: new Date(expiryOf(pair.cert)) }, 'certificate loaded');
  }

  private failed(error: unknown): void {
    this.metrics.reloadFailures.inc({ what: 'certificate' });
    this.complain(this.pair ? 'the last good certificate stays in use' : 'no certificate yet', {
      cause: messageOf(error),
    });
  }
}
