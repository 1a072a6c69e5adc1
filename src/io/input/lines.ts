import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import { chunksOf, decode, NOT_UTF8 } from './text-file.js';

export const overLimit = (maxMiB: number): string => `it is over the limit of ${maxMiB} MiB`;

export type Line = { readonly number: number } & ({ readonly text: string } | { readonly problem: string });

const NEWLINE = 0x0a;
const GZIP_FIRST_BYTE = 0x1f;

async function* unzipped(file: string, onBytes: (count: number) => void): AsyncGenerator<Buffer> {
  const chunks = chunksOf(file);
  const first = await chunks.next();
  if (first.done) return;
  async function* all(): AsyncGenerator<Buffer> {
    for (let next: IteratorResult<Buffer> = first; !next.done; next = await chunks.next()) {
      onBytes(next.value.length);
      yield next.value;
    }
  }
  // An error ends the iteration, so the callback has nothing to add.
  yield* first.value[0] === GZIP_FIRST_BYTE ? pipeline(Readable.from(all()), createGunzip(), () => {}) : all();
}

/** The lines of a plain or gzipped file, a chunk's worth at a time. Unlike readline, it bounds a line's length. */
export async function* linesOf(file: string, maxMiB: number, onBytes: (count: number) => void): AsyncGenerator<Line[]> {
  let number = 0;
  let pieces: Buffer[] = [];
  let size = 0;
  const add = (piece: Buffer): void => {
    size += piece.length;
    if (size <= maxMiB * 2 ** 20) pieces.push(piece);
    else pieces = [];
  };
  const finish = (): Line[] => {
    const isTooLong = size > maxMiB * 2 ** 20;
    const text = isTooLong ? undefined : decode((pieces.length === 1 && pieces[0]) || Buffer.concat(pieces));
    pieces = [];
    size = 0;
    if (text === undefined) return [{ number: ++number, problem: isTooLong ? overLimit(maxMiB) : NOT_UTF8 }];
    if (!text.includes('\r')) return [{ number: ++number, text }];
    return text
      .replace(/\r$/, '')
      .split('\r')
      .map((part) => ({ number: ++number, text: part }));
  };

  try {
    for await (const chunk of unzipped(file, onBytes)) {
      const lines: Line[] = [];
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        add(chunk.subarray(start, end));
        for (const line of finish()) lines.push(line);
        start = end + 1;
      }
      add(chunk.subarray(start));
      yield lines;
    }
    if (size > 0) yield finish();
  } catch (error) {
    if (error instanceof InputError) throw error;
    yield [{ number: number + 1, problem: `the gzip data is cut off or damaged here (${messageOf(error)})` }];
  }
}
