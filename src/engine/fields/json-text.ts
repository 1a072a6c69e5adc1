import { isInteger, parse, stringify } from 'lossless-json';
import { printable } from '../text/phrases.js';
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
      if (typeof inner !== 'string') flaws |= flawsOf(inner, depth + 1);
    }
  }
  return flaws;
}

/** Where the string that opens at `start` closes, or the text's end. */
function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}

/** Just past the bracket that closes the first one from `start` on, or the text's end. Undefined past the depth limit. */
export function endOfBrackets(json: string, start: number): number | undefined {
  let depth = 0;
  for (let at = start; at < json.length; at++) {
    const character = json[at];
    if (character === '"') at = endOfString(json, at);
    else if (character === '{' || character === '[') {
      if (++depth > MAX_DEPTH) return undefined;
    } else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return json.length;
}

/**
 * JSON with its integers exact, or undefined for text that nests past the limit when it starts at `depth`. Long text is
 * checked before it is parsed: megabytes of brackets would take seconds and hundreds of MiB.
 */
export function parseJson(text: string, depth = 1): Json | undefined {
  if (text.length > SHORT_TEXT && endOfBrackets(text, 0) === undefined) return undefined;
  const value = JSON.parse(text) as Json;
  const flaws = flawsOf(value, depth);
  if (flaws & TOO_DEEP) return undefined;
  return flaws & ROUNDED ? parseExact(text) : value;
}

/** JSON's own quoting leaves C1 controls and direction marks as they are. */
export function jsonText(value: unknown, indent?: number): string {
  return stringifyExact(value, indent).replace(/[^\n -~]+/g, printable);
}
