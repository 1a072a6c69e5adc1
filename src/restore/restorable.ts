import { field, isObject, type Json, someScalar, textField } from '../fields/json.js';
import type { Restoration } from '../fields/json-patch.js';
import { formatPath, type Path } from '../fields/path.js';
import { type Finding, type LostValues, WITHHELD } from '../findings/finding.js';
import { lostValuesOf } from '../findings/lost-values.js';
import { MASK } from '../policy/masking.js';
import { unique } from '../text/collections.js';
import { listed } from '../text/phrases.js';

/** A finding from a log or, with its values exact, from the store. */
export type Recorded = Omit<Finding, 'schema' | 'rule' | 'mode' | 'stage'> & {
  readonly rule: string;
  readonly exact?: LostValues;
  readonly landed?: number;
};

export interface Value extends Restoration {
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
export function restorableOf(finding: Recorded, wanted: (path: string) => boolean = () => true): Restorable {
  const lost = finding.exact ?? finding;
  const fromLog = new Map(finding.masked?.map(({ path, value }) => [path, withoutMasks(value, [], [])]));
  const values: Value[] = [];
  const masked: Path[] = [];
  const missing: string[] = [];
  for (const { text, restoration, isMasked: isPartial = false } of lostValuesOf(lost)) {
    if (!wanted(text)) continue;
    const value =
      restoration && (isPartial ? withoutMasks(restoration.value, restoration.path, masked) : restoration.value);
    const mayReplace = [field(lost.replacedBy, text), fromLog.get(text)].filter((left) => left !== undefined);
    if (!restoration) missing.push(text);
    else if (value !== undefined) values.push({ ...restoration, value, isPartial, mayReplace });
  }
  const omitted = lost.paths.every(wanted) ? (lost.omittedPaths ?? 0) : 0;
  const phrases = [
    masked.length > 0 &&
      `${listed(unique(masked.map(formatPath)), 300)} were ${finding.exact ? 'redacted' : 'masked in the log'}`,
    missing.length > 0 && `${listed(missing, 300)} were ${WITHHELD[lost.withheld ?? 'redacted']}`,
    omitted > 0 && `${omitted} more paths were ${WITHHELD['too-large']}`,
  ];
  return { values, lacks: phrases.flatMap((phrase) => (phrase ? `the values of ${phrase}` : [])).join('; ') };
}

export interface Task extends Restorable {
  readonly finding: Recorded;
}

/** Why a finding is left out of a restore of many. To name one by its id overrules this. */
export function reasonToSkip({ severity, action, landed }: Recorded): 'stopped' | 'healthy' | undefined {
  if ((landed ?? Number(action === 'logged')) === 0) return 'stopped';
  // A restore marks the values, so to restore a healthy hand-off would have it blocked from then on.
  return severity === 'info' ? 'healthy' : undefined;
}

/** The work for each object, newest loss first. Of a path that was lost several times, the latest value counts. */
export function tasksByObject(findings: readonly Recorded[], only: readonly string[]): Task[][] {
  const objects = new Map<string, { tasks: Task[]; taken: Set<string> }>();
  for (const finding of findings.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time))) {
    const key = JSON.stringify({ ...finding.object, resourceVersion: '' });
    const object = objects.get(key) ?? { tasks: [], taken: new Set() };
    const { paths } = finding.exact ?? finding;
    const wanted = new Set(
      paths.filter((path) => !object.taken.has(path) && (only.length === 0 || only.includes(path))),
    );
    if (wanted.size === 0) continue;
    for (const path of wanted) object.taken.add(path);
    object.tasks.push({ finding, ...restorableOf(finding, (path) => wanted.has(path)) });
    objects.set(key, object);
  }
  return [...objects.values()].map(({ tasks }) => tasks);
}
