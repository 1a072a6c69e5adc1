import { stringify } from 'yaml';
import { isContainer } from '../fields/json.js';
import { type LostValues, WITHHELD } from '../findings/finding.js';
import { lostValuesOf } from '../findings/lost-values.js';
import type { StoredFinding } from '../input/findings-file.js';
import { isLossRule } from '../policy/vocabulary.js';
import { clip, counted } from '../text/phrases.js';

const LINES_A_VALUE = 40;

/** The lost values at the `wanted` paths, as YAML. */
export function valueLines(finding: LostValues, wanted: (path: string) => boolean): string[] {
  const lines = lostValuesOf(finding).flatMap(({ text, restoration }) => {
    if (!wanted(text)) return [];
    if (!restoration) return [`${text}: (${WITHHELD[finding.withheld ?? 'redacted']})`];
    const yaml = stringify(restoration.value, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd().split('\n');
    if (yaml.length === 1 && !isContainer(restoration.value)) return [`${text}: ${yaml[0]}`];
    const more = yaml.length > LINES_A_VALUE ? [`(${counted(yaml.length - LINES_A_VALUE, 'more line')})`] : [];
    return [`${text}:`, ...[...yaml.slice(0, LINES_A_VALUE), ...more].map((line) => `  ${line}`)];
  });
  return lines.map((line) => clip(line, 400));
}

/** What a finding lost, as the removed lines of a diff. Empty for the rules that are not about losses. */
export function lossDiff(finding: StoredFinding): string[] {
  if (!isLossRule(finding.rule)) return [];
  const lines = valueLines(finding, () => true);
  if (finding.omittedPaths) lines.push(`(${counted(finding.omittedPaths, 'more path')})`);
  return lines.map((line) => `- ${line}`);
}
