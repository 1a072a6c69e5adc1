import { stringifyExact } from '../fields/json-text.js';
import { printable } from '../text/phrases.js';
import type { Sink } from './recorder.js';

interface LineOutput {
  write(line: string): void;
  flush(): Promise<void>;
}

/** Writes each finding once, as one JSON line. JSON's own quoting leaves C1 controls and direction marks raw. */
export function findingsLog(output: LineOutput): Sink {
  return {
    add(finding, isRepeat) {
      if (!isRepeat) output.write(`${printable(stringifyExact(finding))}\n`);
    },
    flush: () => output.flush(),
  };
}
