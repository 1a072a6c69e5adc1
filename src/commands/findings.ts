import { printable } from '../engine/text/phrases.js';
import { FindingsList } from '../tools/views/findings-list.js';
import { Progress } from '../tools/views/progress.js';
import { print } from '../tools/views/terminal.js';
import { findingsFrom } from './findings-source.js';
import type { SourceFlags } from './flags.js';

export interface FindingsFlags extends SourceFlags {
  readonly output: 'table' | 'jsonl';
}

export async function findings(files: readonly string[], flags: FindingsFlags): Promise<void> {
  const list = new FindingsList(flags.output);
  const progress = new Progress(files);
  for await (const finding of findingsFrom(files, flags, progress)) list.add(finding);
  progress.finish();
  for (const line of list.lines()) await print(line);
  if (list.size === 0 && flags.output === 'table')
    progress.note(`No findings match${files.length > 0 ? '' : ` in the store in ${printable(flags.store)}`}.`);
}
