import { setTimeout as sleep } from 'node:timers/promises';
import { type FastifyInstance, fastify } from 'fastify';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import type { Metrics } from '../sinks/metrics.js';
import type { CertificateSupply } from '../tls/certificate-supply.js';
import { type AdmissionParts, AdmissionServer } from './admission-server.js';
import { MAX_CONNECTIONS, SLOW_CLIENT_MS } from './limits.js';

export interface WebhookParts extends AdmissionParts {
  readonly certificates: Pick<CertificateSupply, 'start' | 'stop' | 'isValid'>;
  /** Reviews are taken only after this, so that replicas agree from their first write. */
  readonly loaded?: Promise<unknown>;
}

export interface Addresses {
  readonly host: string;
  readonly port: number;
  readonly metricsPort: number;
}

/** How long a client that stalls can hold up `close`. */
const LAST_ANSWERS_MS = 3000;

/** Probes and metrics, over plain HTTP. `whyUnready` returns undefined once reviews can be served. */
function probeServer(metrics: Metrics, whyUnready: () => string | undefined): FastifyInstance {
  const app = fastify({
    requestTimeout: SLOW_CLIENT_MS,
    connectionTimeout: SLOW_CLIENT_MS,
    forceCloseConnections: true,
  });
  app.server.maxConnections = MAX_CONNECTIONS;
  app.get('/healthz', async () => 'ok\n');
  app.get('/readyz', async (_request, reply) => {
    const reason = whyUnready();
    return reply.code(reason ? 503 : 200).send(`${reason ?? 'ok'}\n`);
  });
  app.get('/metrics', async (_request, reply) => {
    metrics.ready.set(whyUnready() ? 0 : 1);
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });
  return app;
}

/** Both ports, from `start` to `close`. The process and its signals are the caller's. */
export class WebhookServer {
  private readonly admission: AdmissionServer;
  private readonly probes: FastifyInstance;
  private readonly certificates: WebhookParts['certificates'];
  private readonly loaded: WebhookParts['loaded'];
  private closed = false;

  constructor(parts: WebhookParts) {
    this.certificates = parts.certificates;
    this.loaded = parts.loaded;
    this.admission = new AdmissionServer(parts);
    this.probes = probeServer(parts.metrics, () => this.whyUnready());
  }

  /** Probes are answered first, since a certificate may be long in coming. A start that fails leaves no port open. */
  async start({ host, port, metricsPort }: Addresses): Promise<{ url: string; metricsUrl: string }> {
    try {
      const metricsUrl = await this.listen(this.probes, host, metricsPort, '--metrics-port');
      await this.certificates.start((credentials) => this.admission.useCertificate(credentials));
      await this.loaded;
      return { url: await this.listen(this.admission.app, host, port, '--port'), metricsUrl };
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** Endpoints take a moment to leave every node, so it turns unready and goes on answering for `delaySeconds`. */
  async close(delaySeconds = 0): Promise<void> {
    const { app } = this.admission;
    this.admission.draining = true;
    await sleep(delaySeconds * 1000);
    this.closed = true;
    this.certificates.stop();
    await Promise.race([app.close(), sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
    app.server.closeAllConnections();
    await this.probes.close();
  }

  private async listen(
    app: Pick<FastifyInstance, 'listen'>,
    host: string,
    port: number,
    flag: string,
  ): Promise<string> {
    if (this.closed) throw new Error('the server is closed');
    return app.listen({ host, port }).catch((error: unknown) => {
      throw new InputError(`cannot listen (${messageOf(error)}); choose another --host or ${flag}`);
    });
  }

  private whyUnready(): string | undefined {
    if (this.admission.draining) return 'shutting down';
    if (!this.certificates.isValid) return 'no valid certificate';
    return this.admission.app.server.listening ? undefined : 'loading schemas and decisions';
  }
}
