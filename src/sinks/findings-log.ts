import { stringifyExact } from '../fields/json-text.js';
import { DIGEST_MS, Digest } from '../findings/digest.js';
import { printable } from '../text/phrases.js';
import type { Sink } from './recorder.js';

interface LineOutput {
  write(line: string): void;
  flush(): Promise<void>;
}

/** Writes each finding once, as one JSON line. JSON's own quoting leaves C1 controls and direction marks raw. */
export function findingsLog(output: LineOutput): Sink {
  return {
    add(finding, { isRepeat }) {
      if (!isRepeat) output.write(`${printable(stringifyExact(finding))}\n`);
    },
    flush: () => output.flush(),
  };
}

/** Keeps routine findings from burying the others in a log that people read. */
export function summingUp(sink: Sink): Sink {
  const digest = new Digest();
  const addSums = (now?: number): void => {
    for (const sum of digest.due(now)) sink.add(sum, { isRepeat: false, isRoutine: false });
  };
  setInterval(() => addSums(Date.now()), DIGEST_MS / 10).unref();
  return {
    add(finding, occasion) {
      if (occasion.isRepeat || !occasion.isRoutine || !digest.absorbs(finding)) sink.add(finding, occasion);
    },
    flush() {
      addSums();
      return sink.flush();
    },
  };
}
