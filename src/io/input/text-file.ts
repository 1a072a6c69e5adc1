import { createReadStream } from 'node:fs';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';

const utf8 = new TextDecoder('utf-8', { fatal: true });
export const NOT_UTF8 = 'it is not UTF-8 text; save it as UTF-8';

/** Undefined for bytes that are not UTF-8. A byte order mark is dropped. */
export function decode(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

export function displayName(file: string): string {
  return file === '-' ? 'standard input' : printable(file);
}

/** The bytes of a file, or of standard input for `-`. */
export async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === '-' ? process.stdin : createReadStream(file);
  } catch (error) {
    throw new InputError(`cannot read ${displayName(file)}: ${printable(messageOf(error))}`);
  }
}

export async function readTextFile(file: string, maxMiB: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(file)) {
    size += chunk.length;
    if (size > maxMiB * 2 ** 20) throw new InputError(`${displayName(file)} is over the limit of ${maxMiB} MiB`);
    chunks.push(chunk);
  }
  const text = decode(Buffer.concat(chunks));
  if (text === undefined) throw new InputError(`${displayName(file)}: ${NOT_UTF8}`);
  return text;
}
