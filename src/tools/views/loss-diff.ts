import { diffArrays } from 'diff';
import { field, isContainer, type Json } from '../../engine/fields/json.js';
import { yamlText } from '../../engine/fields/yaml-text.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { hasLanded, type LostValues, WITHHELD } from '../../engine/findings/finding.js';
import { lostValuesOf } from '../../engine/findings/lost-values.js';
import { isLossRule } from '../../engine/policy/vocabulary.js';
import { clip, counted } from '../../engine/text/phrases.js';

const LINES_A_VALUE = 40;
const LINE_BYTES = 400;
/** Past this many differing lines, the search for those in common would take seconds. */
const MAX_EDITS = 1000;

function yamlLines(path: string, value: Json): string[] {
  const yaml = yamlText(value).trimEnd().split('\n');
  const isShort = yaml.length === 1 && (!isContainer(value) || Object.keys(value).length === 0);
  return isShort ? [`${path}: ${yaml[0]}`] : [`${path}:`, ...yaml.map((line) => `  ${line}`)];
}

function shortened(lines: readonly string[]): string[] {
  const more = lines.length - 1 - LINES_A_VALUE;
  const shown =
    more > 0 ? [...lines.slice(0, -more), `  (${counted(more, 'more line')}; \`patchguard explain\` has all)`] : lines;
  return shown.map((line) => clip(line, LINE_BYTES));
}

const withheldLine = (path: string, { withheld = 'redacted' }: LostValues): string =>
  `${path}: (${WITHHELD[withheld]})`;

function signed(before: string[], after: string[]): string[] {
  const whole = [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  // Where only hidden text changed, the two read alike.
  const isComparable = after.length > 0 && before.join('\n') !== after.join('\n');
  const parts = (isComparable && diffArrays(before, after, { maxEditLength: MAX_EDITS })) || whole;
  return parts.flatMap(({ value, removed, added }) =>
    value.map((line) => `${removed ? '-' : added ? '+' : ' '} ${line}`),
  );
}

/** How one path changes, as YAML. */
export function valueDiff(path: string, before: Json | undefined, after: Json | undefined): string[] {
  const linesOf = (value: Json | undefined): string[] => (value === undefined ? [] : yamlLines(path, value));
  return shortened(signed(linesOf(before), linesOf(after)));
}

/** What a write takes away and what it leaves in its place. Empty for the rules that are not about losses. */
export function lossDiff(finding: StoredFinding, length: 'whole' | 'short'): string[] {
  if (!isLossRule(finding.rule)) return [];
  const lines = lostValuesOf(finding).flatMap(({ text, restoration }) => {
    const left = field(finding.replacedBy, text);
    const before = restoration ? yamlLines(text, restoration.value) : [withheldLine(text, finding)];
    const all = signed(before, left === undefined ? [] : yamlLines(text, left));
    return length === 'whole' ? all : shortened(all);
  });
  return finding.omittedPaths ? [...lines, `- (${counted(finding.omittedPaths, 'more path')})`] : lines;
}

/** What to say above the diff of a write that took nothing away. */
export function stoppedText(finding: StoredFinding): string | undefined {
  return hasLanded(finding)
    ? undefined
    : `The write was ${finding.action}, so nothing was lost. It would have done this:`;
}
