import { isInteger, parse, stringify } from 'lossless-json';
import type { Json } from './json.js';

/** Far past any real object, and shallow enough that no recursive walk can exhaust the stack. */
export const MAX_DEPTH = 256;

/** Text up to this length parses in a moment, whatever it holds. */
const SHORT_TEXT = 128 * 1024;

export function narrowInteger(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

/** Keeps integers above 2^53 as bigints, at several times the cost of JSON.parse. */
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

const ROUNDED = 1;
const TOO_DEEP = 2;

/** Both flaws in one walk, as bits, since every review pays for it. */
function flawsOf(value: Json | undefined, depth: number): number {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER ? ROUNDED : 0;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > MAX_DEPTH) return TOO_DEEP;
  let flaws = 0;
  if (Array.isArray(value)) for (const item of value) flaws |= flawsOf(item, depth + 1);
  else {
    for (const key in value) {
      const inner = value[key];
      // Field sets hold no numbers, and nest as the fields that they stand for do.
      if (typeof inner !== 'string' && key !== 'fieldsV1') flaws |= flawsOf(inner, depth + 1);
    }
  }
  return flaws;
}

function textNestsTooDeep(json: string): boolean {
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      for (at++; at < json.length && json[at] !== '"'; at++) if (json[at] === '\\') at++;
    } else if (character === '{' || character === '[') {
      if (++depth > MAX_DEPTH) return true;
    } else if (character === '}' || character === ']') depth--;
  }
  return false;
}

/**
 * JSON with its integers exact, or undefined for text that nests past the limit. Long text is checked before it is
 * parsed: megabytes of brackets would take seconds and hundreds of MiB.
 */
export function parseJson(text: string): Json | undefined {
  if (text.length > SHORT_TEXT && textNestsTooDeep(text)) return undefined;
  const value = JSON.parse(text) as Json;
  const flaws = flawsOf(value, 1);
  if (flaws & TOO_DEEP) return undefined;
  return flaws & ROUNDED ? parseExact(text) : value;
}
