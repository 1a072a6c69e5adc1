/** Far past any real object, and shallow enough that no recursive walk can exhaust the stack. */
export const MAX_DEPTH = 256;

const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE] = [0x22, 0x5c, 0x7b, 0x7d];
const BRACKET_TO_BRACE = 0x20;

/** Reads JSON text without parsing it, so that megabytes of brackets are refused at the 257th. */
export function nestsTooDeep(json: Uint8Array): boolean {
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] ?? 0;
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if ((byte | BRACKET_TO_BRACE) === OPEN_BRACE) {
      if (++depth > MAX_DEPTH) return true;
    } else if ((byte | BRACKET_TO_BRACE) === CLOSE_BRACE) depth--;
  }
  return false;
}
