import type { ServerResponse } from 'node:http';
import { MAX_BODY_BYTES, MAX_LARGE_BYTES, MAX_WAIT_MS, SMALL_BODY_BYTES } from './limits.js';

const SHORTEST_TIMEOUT_MS = 1000;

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
