import { viewOf } from '../engine/cases/case-view.js';
import { CommandLines } from '../engine/cases/command-lines.js';
import { jsonText } from '../engine/fields/json-text.js';
import { counted } from '../engine/text/phrases.js';
import { caseBlock, HOW_TO_ANSWER } from '../tools/views/case-list.js';
import { explanation } from '../tools/views/explanation.js';
import { markdownMarkup, terminalMarkup } from '../tools/views/markup.js';
import { print } from '../tools/views/terminal.js';
import type { CaseFlags } from './flags.js';
import { findCase, readCases } from './read-cases.js';

export async function listCases(
  files: readonly string[],
  flags: CaseFlags & { readonly all?: boolean; readonly output: 'table' | 'json' },
): Promise<number> {
  const { cases, unreadable } = await readCases(files, flags);
  const lines = new CommandLines(files, flags);
  const all = cases.all();
  const views = all.filter(({ state }) => flags.all || state !== 'settled').map((found) => viewOf(found, lines));
  const open = views.filter((view) => view.open);
  if (flags.output === 'json') {
    const answered = views.filter((view) => !view.open && view.state !== 'settled');
    await print(jsonText({ cases: flags.all ? views : open, answered }, 2));
  } else {
    for (const view of views) await print(`${caseBlock(view)}\n`);
    const rest =
      all.length > views.length ? ` --all lists ${all.length - views.length} more, answered or with only info.` : '';
    await print(`${counted(open.length, 'case is', 'cases are')} open.${rest}`);
    if (open.length > 0) await print(HOW_TO_ANSWER);
  }
  return unreadable > 0 ? 2 : 0;
}

export async function explain(
  id: string,
  files: readonly string[],
  flags: CaseFlags & { readonly output: 'text' | 'markdown' },
): Promise<number> {
  const { found, finding = found.sample, unreadable } = await findCase(id, files, flags);
  // A bug report goes to someone who has no use for this cluster's commands.
  const [markup, lines] = flags.output === 'text' ? [terminalMarkup, new CommandLines(files, flags)] : [markdownMarkup];
  await print(explanation(found, viewOf(found, lines), finding, markup));
  return unreadable > 0 ? 2 : 0;
}
