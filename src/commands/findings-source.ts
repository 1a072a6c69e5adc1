import { matcherFor } from '../engine/findings/filters.js';
import type { StoredFinding } from '../engine/findings/finding.js';
import { withTextHidden, withValuesShown } from '../engine/findings/hide-text.js';
import { listed } from '../engine/text/phrases.js';
import { readFindings } from '../io/input/findings-file.js';
import { displayName } from '../io/input/text-file.js';
import type { Progress } from '../tools/views/progress.js';
import type { SourceFlags } from './flags.js';

/** The findings that pass the filters: from the files or, with none, from the store. */
export async function* findingsFrom(
  files: readonly string[],
  flags: SourceFlags,
  observer: Progress,
): AsyncGenerator<StoredFinding> {
  const matches = matcherFor(flags);
  // The cluster client costs about 70 MiB and a second to load.
  const sources =
    files.length > 0
      ? files.map((file) => readFindings(file, observer))
      : [(await import('../io/store/store-reader.js')).readStore(flags, observer)];
  for (const source of sources) {
    for await (const finding of source)
      if (matches(finding)) yield (flags.showValues ? withValuesShown : withTextHidden)(finding);
  }
}

export const sourceName = (files: readonly string[]): string => listed(files.map(displayName)) || 'the store';
