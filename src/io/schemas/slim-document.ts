const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');
const DESCRIPTION = Buffer.from('"description":"');
const PATHS = Buffer.from('"paths":{');

/**
 * An OpenAPI document as it streams in, with its `paths` and descriptions emptied. They are four fifths of it, and
 * parsing them would stall reviews and set the process's peak memory.
 */
export class SlimDocument {
  private kept = Buffer.allocUnsafe(0);
  private length = 0;
  private depth = 0;
  private inString = false;
  private isEscaped = false;
  private skipping: 'description' | 'paths' | undefined;

  get bytes(): number {
    return this.length;
  }

  get text(): string {
    return this.kept.toString('utf8', 0, this.length);
  }

  add(chunk: Uint8Array): void {
    const room = this.length + chunk.length;
    if (room > this.kept.length) this.kept = Buffer.concat([this.kept], 2 * room);
    for (let at = 0; at < chunk.length; at++) this.take(chunk[at] ?? 0);
  }

  private take(byte: number): void {
    if (this.isEscaped) this.isEscaped = false;
    else if (byte === QUOTE) this.inString = !this.inString;
    else if (this.inString) this.isEscaped = byte === BACKSLASH;
    else if (byte === OPEN) this.depth++;
    else if (byte === CLOSE) this.depth--;

    if (this.skipping && (this.skipping === 'paths' ? this.depth > 1 : this.inString)) return;
    this.skipping = undefined;
    this.kept[this.length++] = byte;
    // A field that is itself called description has a schema for its value, not a string.
    if (byte === QUOTE && this.inString && this.endsWith(DESCRIPTION)) this.skipping = 'description';
    else if (byte === OPEN && !this.inString && this.depth === 2 && this.endsWith(PATHS)) this.skipping = 'paths';
  }

  private endsWith(tail: Buffer): boolean {
    const start = this.length - tail.length;
    return tail.every((byte, at) => this.kept[start + at] === byte);
  }
}
