import { MAX_BODY_BYTES, MAX_LARGE_BYTES, MAX_SMALL_BODIES, SMALL_BODY_BYTES } from './limits.js';

const DEFAULT_TIMEOUT_SECONDS = 10;

/** Bounds the memory that unanswered requests hold, by the length that each declares. */
export class Intake {
  private small = 0;
  private largeBytes = 0;

  /** The function that gives the room back, or undefined if there is none. */
  admit(contentLength: string | undefined): (() => void) | undefined {
    const bytes = Math.min(Number(contentLength ?? MAX_BODY_BYTES), MAX_BODY_BYTES);
    const isSmall = bytes <= SMALL_BODY_BYTES;
    if (isSmall ? this.small >= MAX_SMALL_BODIES : this.largeBytes + bytes > MAX_LARGE_BYTES) return undefined;
    const take = (share: 1 | -1): void => {
      if (isSmall) this.small += share;
      else this.largeBytes += share * bytes;
    };
    take(1);
    return () => take(-1);
  }
}

/**
 * Whether a request has queued for too long to be worth judging. The API server names its timeout in the URL.
 * A request may have spent as long again unread in the kernel, so it gets a third.
 */
export function isOverdue(waitedMs: number, url: string): boolean {
  const seconds = Number(/[?&]timeout=(\d+)s/.exec(url)?.[1] ?? DEFAULT_TIMEOUT_SECONDS);
  return waitedMs > (seconds * 1000) / 3;
}
