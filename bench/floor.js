// The least that any webhook on this stack can cost: parse the body, and answer "allowed".
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fastify } from 'fastify';

const [certDir, port] = process.argv.slice(2);
const https = { cert: readFileSync(join(certDir, 'tls.crt')), key: readFileSync(join(certDir, 'tls.key')) };
const app = fastify({ https, bodyLimit: 8 * 2 ** 20 });
app.post('/:hook', ({ body: { apiVersion, kind, request } }, reply) => {
  reply.send({ apiVersion, kind, response: { uid: request.uid, allowed: true } });
});
await app.listen({ host: '127.0.0.1', port: Number(port) });
