import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type Json, objectField, textField } from '../../engine/fields/json.js';
import { answer } from '../../engine/guard/admission-response.js';
import { NOTHING_TO_SAY } from '../../engine/guard/verdict.js';
import { messageOf } from '../../engine/text/input-error.js';
import { issue } from '../../io/certificates/issue.js';
import { Etcd } from './etcd.js';
import { type Planting, WatchedServer } from './watched-server.js';

const CERTIFICATE_SECONDS = 7 * 86_400;

/** Answers the hooks of all of a suite's API servers. It judges nothing, so that the suite is hardly slowed. */
export class Recorder {
  readonly servers: WatchedServer[] = [];
  private readonly folder: string;
  private readonly planting: Planting;
  private listening: Promise<{ https: Server; ca: string }> | undefined;

  constructor(folder: string, planting: Planting) {
    this.folder = folder;
    this.planting = planting;
  }

  /** Makes the API server that is about to start with these arguments call here. */
  async watch(args: readonly string[]): Promise<WatchedServer> {
    const etcd = new Etcd(args);
    // envtest starts a server anew when it is slow to get ready, and gives its etcd the same address.
    const known = this.servers.find((each) => each.etcd.url === etcd.url);
    const server = known ?? new WatchedServer(etcd, this.folder, this.planting);
    if (!known) this.servers.push(server);
    const { https, ca } = await this.listen();
    await server.register(`https://127.0.0.1:${(https.address() as AddressInfo).port}`, ca);
    return server;
  }

  listen(): Promise<{ https: Server; ca: string }> {
    this.listening ??= issue(['127.0.0.1'], Date.now(), CERTIFICATE_SECONDS).then(async ({ ca, cert, key }) => {
      const https = createServer({ cert, key, keepAliveTimeout: 0 }, async (request, response) => {
        const body = await this.respond(request);
        response.writeHead(body ? 200 : 400, { 'content-type': 'application/json' }).end(body);
      });
      await once(https.listen(0, '127.0.0.1'), 'listening');
      return { https, ca };
    });
    return this.listening;
  }

  async close(): Promise<void> {
    (await this.listen()).https.close().closeAllConnections();
    for (const server of this.servers) server.close();
  }

  private async respond(request: IncomingMessage): Promise<string | undefined> {
    const [, key = '', stage] = request.url?.split(/[/?]/) ?? [];
    const server = this.servers.find((each) => each.key === key);
    if (!server || (stage !== 'mutate' && stage !== 'validate')) return undefined;
    // A client that gives up takes its call with it, and has written nothing.
    const body = await text(request).catch(() => undefined);
    try {
      if (body === undefined) return undefined;
      const review = objectField(JSON.parse(body) as Json, 'request');
      const patch = await server.review(stage, review, body);
      return answer(textField(review, 'uid'), patch.length > 0 ? { ...NOTHING_TO_SAY, patch } : NOTHING_TO_SAY, true);
    } catch (error) {
      server.problems.add(error instanceof SyntaxError ? 'a review was not JSON' : messageOf(error));
      return undefined;
    }
  }
}
