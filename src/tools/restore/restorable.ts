import { field, isObject, type Json, someScalar, textField } from '../../engine/fields/json.js';
import type { Restoration } from '../../engine/fields/json-patch.js';
import { formatPath, type Path } from '../../engine/fields/path.js';
import { parsePathList } from '../../engine/fields/path-parser.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { type LostValues, WITHHELD } from '../../engine/findings/finding.js';
import { lostValuesOf } from '../../engine/findings/lost-values.js';
import { MASK } from '../../engine/policy/masking.js';
import { unique } from '../../engine/text/collections.js';
import { listed } from '../../engine/text/phrases.js';

export interface Value extends Restoration {
  /** Its path, as far as the log shows it. */
  readonly label: string;
  /** Its masked leaves are left out, so more than this may rightly be there. */
  readonly isPartial: boolean;
  /** What may be overwritten: what the loss left behind, or an earlier restore from a log. */
  readonly mayReplace: readonly Json[];
}

export interface Restorable {
  readonly values: readonly Value[];
  /** What the finding holds no value for, and why, as a phrase. Empty where it holds all. */
  readonly lacks: string;
}

export const pathsOf = (values: readonly Value[]): string => listed(unique(values.map(({ label }) => label)), 300);

/** The store's paths go on where the log's stop short of a hidden key. */
export function labelOf({ paths, exact }: StoredFinding, text: string): string {
  if (!exact || paths.includes(text)) return text;
  const [path = []] = parsePathList(text);
  const ancestors = path.map((_step, at) => formatPath(path.slice(0, at + 1)));
  return ancestors.findLast((ancestor) => paths.includes(ancestor)) ?? ancestors[0] ?? '';
}

/** A finding with no `replacedBy` is from a release that did not record what an emptied value was left as. */
function leftBehind({ replacedBy }: LostValues, text: string, value: Json, reason: string): Json[] {
  if (replacedBy) return [field(replacedBy, text)].filter((left) => left !== undefined);
  const zeroed = (was: Json): Json => {
    if (isObject(was)) return Object.fromEntries(Object.entries(was).map(([key, inner]) => [key, zeroed(inner)]));
    return Array.isArray(was) ? [] : ({ string: '', boolean: false }[typeof was as string] ?? 0);
  };
  if (reason === 'protected') return [zeroed(value), {}];
  return typeof value === 'string' || Array.isArray(value) ? [zeroed(value)] : [];
}

const isMasked = (value: Json | undefined): boolean => someScalar(value, (leaf) => leaf === MASK);

/** The value less its masked leaves. Half a command line, or a variable with no value, is worse than none. */
function withoutMasks(value: Json, path: Path, lacks: Path[]): Json | undefined {
  if (!isMasked(value)) return value;
  const isVariable = textField(value, 'name') !== '' && isMasked(field(value, 'value'));
  if (isObject(value) && !isVariable) {
    const fields = Object.entries(value).map(
      ([key, inner]) => [key, withoutMasks(inner, [...path, key], lacks)] as const,
    );
    const kept = fields.filter((entry): entry is [string, Json] => entry[1] !== undefined);
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  if (Array.isArray(value) && !value.includes(MASK)) {
    const stepTo = (item: Json) => ({ names: ['name'], values: [textField(item, 'name')] });
    const kept = value
      .map((item) => withoutMasks(item, textField(item, 'name') ? [...path, stepTo(item)] : path, lacks))
      .filter((item) => item !== undefined);
    return kept.length > 0 ? kept : undefined;
  }
  lacks.push(path);
  return undefined;
}

/** What a finding can put back: of all its paths, or of the `wanted` ones. */
export function restorableOf(finding: StoredFinding, wanted: (path: string) => boolean = () => true): Restorable {
  const lost = finding.exact ?? finding;
  const fromLog = new Map(finding.masked?.map(({ path, value }) => [path, withoutMasks(value, [], [])]));
  const values: Value[] = [];
  const masked: string[] = [];
  const missing: string[] = [];
  for (const { text, restoration, isMasked: isPartial = false } of lostValuesOf(lost)) {
    if (!wanted(text)) continue;
    const [label, hidden] = [labelOf(finding, text), [] as Path[]];
    if (!restoration) {
      missing.push(label);
      continue;
    }
    const value = isPartial ? withoutMasks(restoration.value, restoration.path, hidden) : restoration.value;
    masked.push(...hidden.map((path) => (finding.exact ? label : formatPath(path))));
    const left = [...leftBehind(lost, text, restoration.value, finding.reason), fromLog.get(text)];
    if (value !== undefined)
      values.push({ ...restoration, label, value, isPartial, mayReplace: left.filter((each) => each !== undefined) });
  }
  const omitted = lost.paths.every(wanted) ? (lost.omittedPaths ?? 0) : 0;
  const phrases = [
    masked.length > 0 && `${listed(unique(masked), 300)} were ${finding.exact ? 'redacted' : 'masked in the log'}`,
    missing.length > 0 && `${listed(unique(missing), 300)} were ${WITHHELD[lost.withheld ?? 'redacted']}`,
    omitted > 0 && `${omitted} more paths were ${WITHHELD['too-large']}`,
  ];
  return { values, lacks: phrases.flatMap((phrase) => (phrase ? `the values of ${phrase}` : [])).join('; ') };
}
