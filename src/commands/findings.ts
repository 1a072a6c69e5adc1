import { FindingsList } from '../report/findings-list.js';
import { Progress } from '../report/progress.js';
import { print } from '../report/terminal.js';
import { printable } from '../text/phrases.js';
import { findingsFrom } from './findings-source.js';
import type { SourceFlags } from './flags.js';

export interface FindingsFlags extends SourceFlags {
  readonly output: 'table' | 'jsonl';
}

export async function findings(files: readonly string[], flags: FindingsFlags): Promise<void> {
  const [list, progress] = [new FindingsList(flags.output), new Progress(files)];
  for await (const finding of findingsFrom(files, flags, progress)) list.add(finding);
  progress.finish();
  for (const line of list.lines()) await print(line);
  if (list.size === 0 && flags.output === 'table')
    progress.note(`No findings match${files.length > 0 ? '' : ` in the store in ${printable(flags.store)}`}.`);
}
