import { appendFileSync } from 'node:fs';
import { appendFile, open } from 'node:fs/promises';
import { InputError, messageOf } from '../../engine/text/input-error.js';

const MAX_WAITING_BYTES = 4 * 2 ** 20;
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
 * Appends lines to a file off the request path. It opens the file for each batch, so it follows log rotation
 * and recovers by itself once a full disk has room.
 */
export class AuditFile {
  private readonly path: string;
  private readonly onDrop: (lines: number, cause: string) => void;
  private waiting: string[] = [];
  private waitingBytes = 0;
  private writing: Promise<void> | undefined;
  private mayEndMidLine = true;

  constructor(path: string, onDrop: (lines: number, cause: string) => void) {
    this.path = path;
    this.onDrop = onDrop;
    try {
      appendFileSync(path, '', { mode: OWNER_AND_GROUP });
    } catch (error) {
      throw new InputError(`cannot open the audit log: ${messageOf(error)}`);
    }
  }

  write(line: string): void {
    if (this.waitingBytes + line.length > MAX_WAITING_BYTES) {
      this.onDrop(1, 'the disk is too slow');
      return;
    }
    this.waiting.push(line);
    this.waitingBytes += line.length;
    this.writing ??= this.drain();
  }

  async flush(): Promise<void> {
    await this.writing;
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      const batch = this.waiting;
      this.waiting = [];
      this.waitingBytes = 0;
      try {
        const start = this.mayEndMidLine && (await endsMidLine(this.path)) ? '\n' : '';
        await appendFile(this.path, start + batch.join(''), { mode: OWNER_AND_GROUP });
        this.mayEndMidLine = false;
      } catch (error) {
        this.mayEndMidLine = true;
        this.onDrop(batch.length, messageOf(error));
      }
    }
    this.writing = undefined;
  }
}
