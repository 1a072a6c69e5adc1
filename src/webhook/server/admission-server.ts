import type { Server } from 'node:https';
import type { Socket } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import { answer } from '../../engine/guard/admission-response.js';
import type { Guard } from '../../engine/guard/guard.js';
import { NOTHING_TO_SAY } from '../../engine/guard/verdict.js';
import { probeNonce, probeWarning } from '../../engine/write/probe.js';
import { readHookPath } from '../../io/kube/hook-path.js';
import type { Metrics } from '../sinks/metrics.js';
import type { Recorder } from '../sinks/recorder.js';
import { readBody } from './body.js';
import type { HookTokens } from './hook-tokens.js';
import { Intake, isOverdue, KEEP_ALIVE_MS, MAX_BODY_BYTES, MAX_CONNECTIONS, SLOW_CLIENT_MS } from './limits.js';
import { asRefusal, RefusedRequest } from './refusal.js';
import { replicaState } from './replica-state.js';

declare module 'fastify' {
  interface FastifyRequest {
    arrivedAt: number;
  }
}

export interface AdmissionParts {
  readonly guard: Guard;
  readonly recorder: Pick<Recorder, 'record' | 'fault'>;
  readonly metrics: Metrics;
  readonly requireClientCertificate: boolean;
  /** Without them, a call to either hook is taken for the API server's. */
  readonly tokens?: Pick<HookTokens, 'accepts'>;
}

interface Caller {
  readonly seenAt: 'mutate' | 'validate' | 'either';
  /** It is known to be the API server, so its review may be recorded. */
  readonly isVerified: boolean;
}

/** A wrong token or a missing path still gets a verdict, so that neither is an outage. */
const ROUTES = ['/', '/mutate', '/mutate/*', '/validate', '/validate/*'];

const overloaded = (): RefusedRequest => new RefusedRequest('overloaded', 'patchguard is overloaded');

/**
 * Node pauses its HTTP parser when a request starts before the socket has reported the last answer as drained. TLS
 * then feeds that parser the records which it has already read, and the connection is reset (HPE_PAUSED). The report
 * can come after the client has the whole answer, so the next request is left in the kernel until then.
 */
function readOnceDrained(socket: Socket): void {
  if (socket.writableNeedDrain && !socket.isPaused()) socket.pause().once('drain', () => socket.resume());
}

/** Both hooks, over TLS. */
export class AdmissionServer {
  readonly app: FastifyInstance<Server>;
  /** Each answer now closes its connection, so that the API server moves to another replica between calls. */
  draining = false;
  private readonly parts: AdmissionParts;

  constructor(parts: AdmissionParts) {
    this.parts = parts;
    this.app = fastify({
      https: {
        requestCert: parts.requireClientCertificate,
        rejectUnauthorized: parts.requireClientCertificate,
        handshakeTimeout: SLOW_CLIENT_MS,
        headersTimeout: SLOW_CLIENT_MS,
        connectionsCheckingInterval: 1000,
      },
      bodyLimit: MAX_BODY_BYTES,
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestTimeout: SLOW_CLIENT_MS,
      return503OnClosing: false,
    });
    this.app.server.maxConnections = MAX_CONNECTIONS;
    this.app.server.on('tlsClientError', () => parts.metrics.refusedHandshakes.inc());
    // Fastify's own parser refuses `__proto__` keys, which objects may hold.
    this.app.removeAllContentTypeParsers();
    // It remembers the parser of a named type, and searches for that of `*` on each request.
    for (const type of ['application/json', '*'])
      this.app.addContentTypeParser(type, { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    this.app.setErrorHandler((error, _request, reply) => this.refuse(error, reply));
    this.addRoutes();
  }

  /** For new connections. Those that are open carry on. */
  useCertificate(options: SecureContextOptions): void {
    this.app.server.setSecureContext(options);
  }

  private addRoutes(): void {
    const intake = new Intake();
    this.app.decorateRequest('arrivedAt', 0);
    this.app.addHook('onRequest', (request, reply, done) => {
      request.arrivedAt = performance.now();
      done(intake.admits(request.headers['content-length'], reply.raw) ? undefined : overloaded());
    });
    for (const route of ROUTES) {
      // All ready sockets are read before any review is judged, which makes the time spent queueing visible.
      this.app.post(route, (request, reply) => void setImmediate(() => this.respond(request, reply)));
    }
  }

  private callerOf(url: string): Caller {
    const path = readHookPath(url);
    if (!path) return { seenAt: 'either', isVerified: false };
    return { seenAt: path.stage, isVerified: this.parts.tokens?.accepts(path.token) ?? true };
  }

  private respond(request: FastifyRequest, reply: FastifyReply): void {
    const { guard, recorder, metrics } = this.parts;
    const { body } = request;
    request.body = undefined; // a kept-alive connection holds on to its last request
    try {
      if (isOverdue(performance.now() - request.arrivedAt, request.url)) throw overloaded();
      const { uid, update } = readBody(body);
      const { seenAt, isVerified } = this.callerOf(request.url);
      const nonce = update && probeNonce(update);
      if (nonce) {
        this.answerProbe(uid, nonce, { seenAt, isVerified }, reply).catch((error: unknown) =>
          this.refuse(error, reply),
        );
        return;
      }
      const verdict = update ? guard.review(update, seenAt, Date.now(), isVerified) : NOTHING_TO_SAY;
      const dryRun = update?.dryRun ?? false;
      if (this.draining) reply.header('connection', 'close');
      reply.type('application/json; charset=utf-8').send(answer(uid, verdict, dryRun || !isVerified));
      readOnceDrained(request.socket);
      if (!isVerified) {
        metrics.unverifiedReviews.inc();
        return;
      }
      metrics.timeReview(seenAt, (performance.now() - request.arrivedAt) / 1000);
      if (verdict !== NOTHING_TO_SAY) recorder.record(verdict, dryRun);
    } catch (error) {
      this.refuse(error, reply);
    }
  }

  /** A probe from `doctor` is not judged, so it leaves no finding and no history. */
  private async answerProbe(uid: string, nonce: string, caller: Caller, reply: FastifyReply): Promise<void> {
    const state = await replicaState(this.parts.guard.policy, this.parts.metrics, caller.isVerified);
    const warning = probeWarning(nonce, caller.seenAt, state);
    reply.type('application/json; charset=utf-8').send(answer(uid, { ...NOTHING_TO_SAY, warnings: [warning] }, true));
  }

  private refuse(error: unknown, reply: FastifyReply): void {
    const refusal = asRefusal(error);
    if (refusal) this.parts.metrics.refusedRequests.inc({ reason: refusal.reason });
    else this.parts.recorder.fault({ source: 'server', error });
    if (!reply.sent) reply.code(refusal?.status ?? 500).send({ message: refusal?.message ?? 'internal error' });
  }
}
