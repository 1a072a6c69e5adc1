import { CommandLines } from '../engine/cases/command-lines.js';
import { draftPolicy } from '../engine/cases/suggest-policy.js';
import { Summary } from '../engine/cases/summary.js';
import { jsonText } from '../engine/fields/json-text.js';
import { htmlReport } from '../tools/views/html/page.js';
import { PageFindings } from '../tools/views/html/page-findings.js';
import { markdownMarkup, terminalMarkup } from '../tools/views/markup.js';
import { print } from '../tools/views/terminal.js';
import { textReport } from '../tools/views/text-report.js';
import { exitCode, type VerdictFlags } from '../tools/views/verdicts.js';
import type { CaseFlags } from './flags.js';
import { readCases } from './read-cases.js';

export interface ReportFlags extends CaseFlags, Partial<Pick<VerdictFlags, 'failOn'>> {
  readonly output: 'table' | 'json' | 'markdown' | 'html';
  readonly suggestPolicy?: boolean;
}

export async function report(files: readonly string[], flags: ReportFlags): Promise<number> {
  const { output } = flags;
  const summary = new Summary();
  const lines = new CommandLines(files, flags);
  const page = output === 'html' ? new PageFindings() : undefined;
  const { cases, unreadable, preview } = await readCases(files, flags, {
    readsObjects: true,
    previews: flags.policy !== undefined,
    each(recorded, counted) {
      summary.writeBacks.add(recorded);
      if (!counted) return;
      summary.add(counted);
      page?.add(counted);
    },
  });
  const result = summary.report(cases, lines, { unreadable, policy: preview?.effects });
  if (flags.suggestPolicy) await print(draftPolicy(cases.all()));
  else if (page) await print(htmlReport(result, cases.all(), page, lines));
  else if (output === 'json') await print(jsonText(result, 2));
  else await print(textReport(result, output === 'markdown' ? markdownMarkup : terminalMarkup));
  return flags.failOn ? exitCode(flags.failOn, result, unreadable) : unreadable > 0 ? 2 : 0;
}
