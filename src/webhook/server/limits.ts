import type { ServerResponse } from 'node:http';

/** Two objects of 3 MiB, the most that the API server takes, and room for escapes and the envelope. */
export const MAX_BODY_BYTES = 8 * 2 ** 20;

/** The API server keeps idle connections for 90 s. Closing one sooner would race with its next call. */
export const KEEP_ALIVE_MS = 120_000;
/** For a handshake, and for a request to arrive whole. */
export const SLOW_CLIENT_MS = 10_000;
/** Well inside the above, so that a request which waits on us gets a 503 and is not taken for a slow one. */
const MAX_WAIT_MS = 5000;
/** The least that a webhook configuration can ask for. */
const SHORTEST_TIMEOUT_MS = 1000;

export const MAX_CONNECTIONS = 1024;
/** Small bodies are bounded by the connections alone, at 64 MiB, so that large ones cannot shut them out. */
const SMALL_BODY_BYTES = 64 * 2 ** 10;
const MAX_LARGE_BYTES = 16 * MAX_BODY_BYTES;

/** Bounds the memory that unanswered requests hold, by the length that each declares. */
export class Intake {
  private held = 0;

  /** Whether there is room for a body. It is held until `response` closes. */
  admits(contentLength: string | undefined, response: ServerResponse): boolean {
    const bytes = Math.min(Number(contentLength ?? MAX_BODY_BYTES), MAX_BODY_BYTES);
    if (bytes <= SMALL_BODY_BYTES) return true;
    if (this.held + bytes > MAX_LARGE_BYTES) return false;
    this.held += bytes;
    response.once('close', () => {
      this.held -= bytes;
    });
    return true;
  }
}

/**
 * Whether a request has queued for too long to be worth judging. The API server names its timeout in the URL.
 * A request may have spent as long again unread in the kernel, so it gets a third.
 */
export function isOverdue(waitedMs: number, url: string): boolean {
  if (waitedMs < SHORTEST_TIMEOUT_MS / 3) return false;
  const seconds = Number(/[?&]timeout=(\d+)s/.exec(url)?.[1] ?? Number.POSITIVE_INFINITY);
  return waitedMs > Math.min((seconds * 1000) / 3, MAX_WAIT_MS);
}
