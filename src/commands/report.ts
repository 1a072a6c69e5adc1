import { Preview } from '../cases/preview.js';
import { PolicySuggestions } from '../cases/suggest-policy.js';
import { type Report, Summary } from '../cases/summary.js';
import { blamed, WriteBacks } from '../cases/write-backs.js';
import { hash } from '../fields/hash.js';
import { jsonText } from '../fields/json-text.js';
import type { StoredFinding } from '../input/findings-file.js';
import { loadPolicy } from '../input/policy-file.js';
import { Folds } from '../report/html/folds.js';
import { htmlReport } from '../report/html/page.js';
import { Progress } from '../report/progress.js';
import { print } from '../report/terminal.js';
import { markdownMarkup, terminalMarkup, textReport } from '../report/text-report.js';
import { exitCode, type VerdictFlags } from '../report/verdicts.js';
import { restoreFrom } from '../restore/restore-command.js';
import { findingsFrom } from './findings-source.js';
import type { SourceFlags } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

export interface ReportFlags extends SourceFlags, Partial<Pick<VerdictFlags, 'failOn'>> {
  readonly output: 'table' | 'json' | 'markdown' | 'html';
  readonly suggestPolicy?: boolean;
  readonly policy?: string;
}

/** Hands on each finding once, however many replicas logged it, and to `amend` again if the write was denied after all. */
async function readMerged(
  files: readonly string[],
  flags: SourceFlags,
  take: (finding: StoredFinding, source: string) => void,
  amend: (finding: StoredFinding, wasHarmless: boolean) => void,
): Promise<Pick<Report, 'duplicates' | 'unreadable'>> {
  keepHeapSmall();
  const progress = new Progress(files);
  const seen = new Set<number>();
  const harmless = new Set<number>();
  let duplicates = 0;
  // One file at a time, so that a restore command can name the one that holds its finding.
  for (const some of files.length > 0 ? files.map((file) => [file]) : [[]]) {
    const source = restoreFrom(some[0], flags);
    for await (const finding of findingsFrom(some, flags, progress)) {
      const id = hash(finding.id);
      if (seen.has(id)) {
        duplicates++;
        if (finding.action === 'denied') amend({ ...finding, wouldDeny: true }, harmless.delete(id));
        continue;
      }
      seen.add(id);
      if (!finding.wouldDeny) harmless.add(id);
      take(finding, source);
    }
  }
  progress.finish();
  return { duplicates, unreadable: progress.problems };
}

export async function report(files: readonly string[], flags: ReportFlags): Promise<number> {
  const { output } = flags;
  const preview = flags.policy === undefined ? undefined : new Preview(await loadPolicy(flags.policy, {}));
  const suggestions = flags.suggestPolicy ? new PolicySuggestions() : undefined;
  const folds = output === 'html' ? new Folds() : undefined;
  const [summary, writeBacks] = [new Summary(), new WriteBacks()];
  const input = await readMerged(
    files,
    flags,
    (recorded, source) => {
      writeBacks.add(recorded);
      const judged = preview ? preview.judge(recorded) : recorded;
      if (!judged) return;
      const finding = blamed(judged);
      summary.add(finding, source);
      suggestions?.add(finding);
      folds?.add(finding, source);
    },
    (denied, wasHarmless) => {
      writeBacks.retract(denied);
      // Under another policy, what this one denied says nothing.
      const counts = wasHarmless && !preview;
      if (counts) summary.countDenial(denied);
      folds?.amend(denied, counts);
    },
  );
  const result = summary.report({
    ...input,
    writeBacks: writeBacks.all(),
    writeBacksComplete: writeBacks.isComplete,
    policy: preview?.effects,
  });
  if (suggestions) await print(suggestions.toYaml(result.writeBacks));
  else if (folds) await print(htmlReport(result, folds.pageData(writeBacks), folds.notes()));
  else if (output === 'json') await print(jsonText(result, 2));
  else await print(textReport(result, output === 'markdown' ? markdownMarkup : terminalMarkup));
  return flags.failOn ? exitCode(flags.failOn, result, input.unreadable) : input.unreadable > 0 ? 2 : 0;
}
