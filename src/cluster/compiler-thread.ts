import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import type { Json } from '../fields/json.js';
import { compileDocument, type KindSchema } from '../shape/openapi.js';

const ROLE = 'patchguard-schema-compiler';
/** A small young generation keeps the peak low. The old one has room for the largest document. */
const HEAP = { maxYoungGenerationSizeMb: 4, maxOldGenerationSizeMb: 192 };

/**
 * Parses and compiles documents, one at a time, on a thread that lasts until `close`. Reviews are not held up, and the
 * parsed text, many times the size of its schemas, never enters their heap.
 */
export class CompilerThread {
  private worker: Worker | undefined;
  private last: Promise<unknown> = Promise.resolve();

  compile(bytes: Uint8Array): Promise<KindSchema[]> {
    const result = this.last.then(() => this.send(bytes));
    // An error ends the thread, and the next document gets a new one.
    this.last = result.catch(() => this.close());
    return result;
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  private async send(bytes: Uint8Array): Promise<KindSchema[]> {
    this.worker ??= new Worker(new URL(import.meta.url), { workerData: ROLE, resourceLimits: HEAP });
    // A small Buffer shares its memory with others, and has to be copied.
    const { buffer } = bytes;
    const movable = buffer instanceof ArrayBuffer && buffer.byteLength === bytes.length;
    this.worker.postMessage(bytes, movable ? [buffer] : []);
    const [kinds] = await once(this.worker, 'message');
    return kinds as KindSchema[];
  }
}

if (workerData === ROLE) {
  parentPort?.on('message', (bytes: Uint8Array) => {
    parentPort?.postMessage(compileDocument(JSON.parse(new TextDecoder().decode(bytes)) as Json));
  });
}
