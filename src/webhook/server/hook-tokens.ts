import { hash } from 'node:crypto';

/** An API server may go on calling a path for a moment after its configuration has changed. */
const OVERLAP_MS = 60_000;

/** Digests are compared, so the time that an answer takes says nothing of a token. */
const digestOf = (token: string): string => hash('sha256', token, 'base64');

/** The tokens that the API server may bear: those in use, and those that were a moment ago. */
export class HookTokens {
  private readonly lastInUse = new Map<string, number>();

  /** A token lapses only once others are seen in its place, so an API outage takes none away. */
  note(inUse: readonly string[], now: number): void {
    if (inUse.length === 0) return;
    for (const token of inUse) this.lastInUse.set(digestOf(token), now);
    for (const [digest, at] of this.lastInUse) if (now - at > OVERLAP_MS) this.lastInUse.delete(digest);
  }

  accepts(token: string): boolean {
    return this.lastInUse.has(digestOf(token));
  }
}
