import type { Json } from './json.js';

/** Far past any real object, and shallow enough that no recursive walk can exhaust the stack. */
export const MAX_DEPTH = 256;

/** Text up to this length parses in a moment, whatever it holds. */
const SHORT_TEXT = 128 * 1024;

function valueNestsTooDeep(value: Json, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth > MAX_DEPTH) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (valueNestsTooDeep(item, depth + 1)) return true;
    return false;
  }
  for (const key in value) {
    const inner = value[key];
    if (typeof inner === 'object' && valueNestsTooDeep(inner, depth + 1)) return true;
  }
  return false;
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
 * JSON.parse, or undefined for text that nests past the limit. Walking the result is the quicker check, but long
 * text is checked first: megabytes of brackets would take seconds and hundreds of MiB to parse.
 */
export function parseWithinDepth(json: string): Json | undefined {
  if (json.length > SHORT_TEXT) return textNestsTooDeep(json) ? undefined : (JSON.parse(json) as Json);
  const value = JSON.parse(json) as Json;
  return valueNestsTooDeep(value, 1) ? undefined : value;
}
