import { type FastifyInstance, fastify } from 'fastify';
import type { Metrics } from '../sinks/metrics.js';
import { MAX_CONNECTIONS, SLOW_CLIENT_MS } from './limits.js';

/** Probes and metrics, over plain HTTP. `whyUnready` returns undefined once reviews can be served. */
export function probeServer(metrics: Metrics, whyUnready: () => string | undefined): FastifyInstance {
  const app = fastify({ requestTimeout: SLOW_CLIENT_MS, connectionTimeout: SLOW_CLIENT_MS });
  app.server.maxConnections = MAX_CONNECTIONS;
  app.get('/healthz', async () => 'ok\n');
  app.get('/readyz', async (_request, reply) => {
    const reason = whyUnready();
    return reply.code(reason ? 503 : 200).send(`${reason ?? 'ok'}\n`);
  });
  app.get('/metrics', async (_request, reply) =>
    reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
  );
  return app;
}
