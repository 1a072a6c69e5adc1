import type { Writable } from 'node:stream';

const MAX_WAITING_BYTES = 4 * 2 ** 20;

/** A stream that never holds up a request: when its reader stalls, lines past a bound are dropped. */
export class Output {
  private readonly stream: Writable;
  private readonly onDrop: () => void;

  constructor(stream: Writable, onDrop: () => void = () => {}) {
    this.stream = stream.on('error', () => {}); // each write reports its own failure
    this.onDrop = onDrop;
  }

  write(line: string): void {
    if (this.stream.writableLength > MAX_WAITING_BYTES) this.onDrop();
    else this.stream.write(line, (error) => error && this.onDrop());
  }

  flush(): Promise<void> {
    return new Promise((resolve) => this.stream.write('', () => resolve()));
  }
}
