import { statSync } from 'node:fs';
import { counted } from '../../engine/text/phrases.js';
import type { ReadObserver } from '../../io/input/records.js';

const REDRAW_MS = 250;
const NEW_LINE_MS = 5000;
const PROBLEMS_SHOWN = 100;
const BAR_WIDTH = 30;
const CLEAR_LINE = '\r\u001b[K';

const mebibytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(0);

/** What a person should know while files are read: unreadable lines and, on a terminal, how far it has got. */
export class Progress implements ReadObserver {
  problems = 0;
  private readonly total: number;
  private read = 0;
  private drawnAt = Date.now();
  private isDrawn = false;

  constructor(files: readonly string[]) {
    // A pipe has no size, which makes the total unknown. A missing file is reported when it is read.
    const size = (file: string): number =>
      (file !== '-' && statSync(file, { throwIfNoEntry: false })?.size) || Number.NaN;
    this.total = process.stderr.isTTY ? files.reduce((sum, file) => sum + size(file), 0) : Number.NaN;
  }

  bytes(count: number): void {
    this.read += count;
    if (!process.stderr.isTTY || Date.now() - this.drawnAt < REDRAW_MS) return;
    const share = this.total
      ? ` of ${mebibytes(this.total)} MiB (${Math.floor((100 * this.read) / this.total)}%)`
      : ' MiB';
    process.stderr.write(`${CLEAR_LINE}Read ${mebibytes(this.read)}${share}`);
    this.drawnAt = Date.now();
    this.isDrawn = true;
  }

  /** Work of a known size. A log file gets a line now and then, in place of a line that is redrawn. */
  step(done: number, total: number): void {
    if (Date.now() - this.drawnAt < (process.stderr.isTTY ? REDRAW_MS : NEW_LINE_MS)) return;
    const text = `${done} of ${total} done`;
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '.');
    process.stderr.write(process.stderr.isTTY ? `${CLEAR_LINE}[${bar}] ${text}` : `${text}\n`);
    this.drawnAt = Date.now();
    this.isDrawn = process.stderr.isTTY;
  }

  problem(text: string): void {
    if (++this.problems <= PROBLEMS_SHOWN) this.note(text);
  }

  note(text: string): void {
    this.clear();
    console.error(text);
  }

  clear(): void {
    if (this.isDrawn) process.stderr.write(CLEAR_LINE);
    this.isDrawn = false;
  }

  finish(): void {
    this.clear();
    if (this.problems > 0) this.note(`${counted(this.problems, 'record')} could not be read; the rest was.`);
  }
}
