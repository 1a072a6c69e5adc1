import { isInteger, parse, stringify } from 'lossless-json';
import { type Json, someScalar } from './json.js';

/** Whether JSON.parse may have changed a number in this value. */
export function mayBeRounded(value: Json | undefined): boolean {
  return someScalar(value, (scalar) => Number.isInteger(scalar) && !Number.isSafeInteger(scalar));
}

export function narrowInteger(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

/** Keeps integers above 2^53 as bigints. Slow: for the few values that are written back. */
export function parseExact(text: string): Json {
  return parse(text, null, {
    parseNumber: (digits) => (isInteger(digits) ? narrowInteger(BigInt(digits)) : Number(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  }) as Json;
}

export function stringifyExact(value: unknown, indent?: number): string {
  // JSON.stringify is far quicker, and throws at the rare bigint.
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    return stringify(value, undefined, indent) ?? 'null';
  }
}
