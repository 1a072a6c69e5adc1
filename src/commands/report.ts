import type { StoredFinding } from '../input/findings-file.js';
import { PageDetails } from '../report/html/details.js';
import { htmlReport } from '../report/html/page.js';
import { Progress } from '../report/progress.js';
import { PolicySuggestions } from '../report/suggest-policy.js';
import { type Report, Summary } from '../report/summary.js';
import { print } from '../report/terminal.js';
import { markdownMarkup, terminalMarkup, textReport } from '../report/text-report.js';
import { findingsFrom } from './findings-source.js';
import type { SourceFlags } from './flags.js';
import { keepHeapSmall } from './small-heap.js';

export interface ReportFlags extends SourceFlags {
  readonly output: 'table' | 'json' | 'markdown' | 'html';
  readonly suggestPolicy?: boolean;
}

/** Hands on each finding once, however many replicas logged it, and to `amend` again if the write was denied after all. */
async function readMerged(
  files: readonly string[],
  flags: SourceFlags,
  take: (finding: StoredFinding) => void,
  amend: (finding: StoredFinding) => void = () => {},
): Promise<Pick<Report, 'duplicates' | 'unreadable'>> {
  keepHeapSmall();
  const progress = new Progress(files);
  const seen = new Set<string>();
  let duplicates = 0;
  for await (const finding of findingsFrom(files, flags, progress)) {
    if (seen.has(finding.id)) {
      duplicates++;
      if (finding.action === 'denied') amend(finding);
    } else take(finding);
    seen.add(finding.id);
  }
  progress.finish();
  return { duplicates, unreadable: progress.problems };
}

export async function report(files: readonly string[], flags: ReportFlags): Promise<void> {
  const { output, suggestPolicy } = flags;
  if (suggestPolicy) {
    const suggestions = new PolicySuggestions();
    await readMerged(files, flags, (finding) => suggestions.add(finding));
    return print(suggestions.toYaml());
  }
  const [summary, details] = [new Summary(), new PageDetails()];
  const input = await readMerged(
    files,
    flags,
    (finding) => {
      const line = summary.add(finding);
      if (output === 'html') details.add(finding, line);
    },
    (finding) => {
      summary.countDeniedWrite(finding);
      details.amend(finding);
    },
  );
  const result = summary.report(input);
  if (output === 'json') return print(JSON.stringify(result, undefined, 2));
  if (output === 'html') return print(htmlReport(result, details));
  return print(textReport(result, output === 'markdown' ? markdownMarkup : terminalMarkup));
}
