import { isContainer, type Json } from './json.js';
import { stringifyExact } from './json-text.js';

/**
 * A 52-bit fingerprint: two FNV-1a lanes with different multipliers. A write takes dozens of these, so a call into
 * node:crypto for each would cost more than its diff. A collision can only miscount a warning.
 */
export function hash(...parts: readonly string[]): number {
  let low = 0x811c9dc5;
  let high = 0x2545f491;
  for (const part of parts) {
    for (let at = 0; at <= part.length; at++) {
      const code = at < part.length ? part.charCodeAt(at) : 0x10000;
      low = Math.imul(low ^ code, 0x01000193);
      high = Math.imul(high ^ code, 0x5bd1e995);
      high ^= high >>> 15;
    }
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

export function hashValue(value: Json | undefined): number {
  return hash(typeof value, isContainer(value) ? stringifyExact(value) : String(value));
}
