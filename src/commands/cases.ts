import { viewOf } from '../engine/cases/case-view.js';
import { CommandLines } from '../engine/cases/command-lines.js';
import { jsonText } from '../engine/fields/json-text.js';
import { caseTable, closingLines } from '../tools/views/case-list.js';
import { explanation } from '../tools/views/explanation.js';
import { markdownMarkup, terminalMarkup } from '../tools/views/markup.js';
import { print, say } from '../tools/views/terminal.js';
import type { CaseFlags } from './flags.js';
import { findCase, readCases } from './read-cases.js';

/** False where this user may not look. */
async function guardsNothing(flags: CaseFlags): Promise<boolean> {
  const { ClusterView } = await import('../io/kube/cluster-view.js');
  const { findInstalls, guardedBy } = await import('../io/kube/hooks.js');
  const { loadKubeConfig } = await import('../io/kube/kubeconfig.js');
  const view = new ClusterView(loadKubeConfig(flags));
  return Promise.all([findInstalls(view), view.resources()]).then(
    ([installs, resources]) => guardedBy(installs, resources).length === 0,
    () => false,
  );
}

export async function listCases(
  files: readonly string[],
  flags: CaseFlags & { readonly all?: boolean; readonly output: 'table' | 'json' },
): Promise<number> {
  const { cases, unreadable } = await readCases(files, flags, { readsObjects: true });
  const lines = new CommandLines(files, flags);
  const all = cases.all();
  const views = all.filter(({ state }) => flags.all || state !== 'settled').map((found) => viewOf(found, lines));
  const open = views.filter((view) => view.open);
  const isBlind = files.length === 0 && (await guardsNothing(flags));
  if (flags.output === 'json') {
    const answered = views.filter((view) => !view.open && view.state !== 'settled');
    await print(jsonText({ cases: flags.all ? views : open, answered }, 2));
  } else if (views.length > 0 || !isBlind) {
    const width = process.stdout.isTTY ? process.stdout.columns : undefined;
    const table = views.length > 0 ? [...caseTable(views, Date.now(), width), ''] : [];
    await print([...table, ...closingLines(all, views, lines)].join('\n'));
  }
  if (isBlind) say('Nothing is guarded, so patchguard sees no writes. To learn what to guard, run: patchguard doctor');
  return unreadable > 0 || (isBlind && views.length === 0) ? 2 : 0;
}

export async function explain(
  id: string,
  files: readonly string[],
  flags: CaseFlags & { readonly output: 'text' | 'markdown' },
): Promise<number> {
  const { found, finding = found.sample, unreadable } = await findCase(id, files, flags, { readsObjects: true });
  // A bug report goes to someone who has no use for this cluster's commands.
  const lines = flags.output === 'text' ? new CommandLines(files, flags) : undefined;
  await print(explanation(found, finding, lines ? terminalMarkup : markdownMarkup, lines));
  return unreadable > 0 ? 2 : 0;
}
