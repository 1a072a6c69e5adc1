import { stringifyExact } from '../../engine/fields/json-text.js';
import { DIGEST_MS, Digest } from '../../engine/findings/digest.js';
import type { Finding } from '../../engine/findings/finding.js';
import { Repeats } from '../../engine/findings/repeats.js';
import { printable } from '../../engine/text/phrases.js';
import type { Output } from './output.js';
import type { Sink } from './recorder.js';

const TICK_MS = 500;

/** Writes each finding as one JSON line. JSON's own quoting leaves C1 controls and direction marks raw. */
export function findingsLog(output: Output): Sink {
  const repeats = new Repeats();
  const write = (findings: readonly Finding[]): void => {
    for (const finding of findings) output.write(`${printable(stringifyExact(finding))}\n`);
  };
  setInterval(() => write(repeats.due(Date.now())), TICK_MS).unref();
  return {
    add: (finding, { isRepeat }) => write(isRepeat ? repeats.add(finding) : [finding]),
    flush() {
      write(repeats.due());
      return output.flush();
    },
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
    add(finding, extras) {
      if (!extras.isRoutine || !digest.absorbs(finding)) sink.add(finding, extras);
    },
    flush() {
      addSums();
      return sink.flush();
    },
  };
}
