import { appendFileSync } from 'node:fs';
import { appendFile, open } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import { Output } from './output.js';

const OWNER_AND_GROUP = 0o640;

/** A full disk or a killed process may have left half a line, which must not spoil the next one. */
async function endsMidLine(path: string): Promise<boolean> {
  const file = await open(path, 'a+', OWNER_AND_GROUP);
  try {
    const { size } = await file.stat();
    return size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString() !== '\n';
  } finally {
    await file.close();
  }
}

/**
 * Appends lines to a file off the request path. It opens the file for each batch, so it follows log rotation and
 * recovers by itself once a full disk has room. pino.destination keeps the old file, and on a full disk hangs the exit.
 */
export function auditFile(path: string, onDrop: (lines: number, cause: string) => void): Output {
  try {
    appendFileSync(path, '', { mode: OWNER_AND_GROUP });
  } catch (error) {
    throw new InputError(`cannot open the audit log: ${messageOf(error)}`);
  }
  let mayEndMidLine = true;
  const batches = new Writable({
    decodeStrings: false,
    async writev(chunks, done) {
      const lines = chunks.map(({ chunk }) => String(chunk)).filter(Boolean);
      try {
        const start = mayEndMidLine && (await endsMidLine(path)) ? '\n' : '';
        await appendFile(path, start + lines.join(''), { mode: OWNER_AND_GROUP });
        mayEndMidLine = false;
      } catch (error) {
        mayEndMidLine = true;
        if (lines.length > 0) onDrop(lines.length, messageOf(error));
      }
      done();
    },
  });
  return new Output(batches, () => onDrop(1, 'the disk is too slow'));
}
