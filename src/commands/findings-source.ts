import { matcherFor } from '../findings/filters.js';
import { readFindings, type StoredFinding } from '../input/findings-file.js';
import type { ReadObserver } from '../input/records.js';
import type { SourceFlags } from './flags.js';

/** The findings that pass the filters: from the files or, with none, from the store. */
export async function* findingsFrom(
  files: readonly string[],
  flags: SourceFlags,
  observer: ReadObserver,
): AsyncGenerator<StoredFinding> {
  const matches = matcherFor(flags);
  for (const source of files.map((file) => readFindings(file, observer))) {
    for await (const finding of source) if (matches(finding)) yield finding;
  }
}
