import { METADATA_CONTENT } from '../../engine/fields/diff.js';
import { field, isObject, type Json, someScalar, textField } from '../../engine/fields/json.js';
import type { Restoration } from '../../engine/fields/json-patch.js';
import { formatPath, type Path } from '../../engine/fields/path.js';
import { type LostValues, type StoredFinding, WITHHELD } from '../../engine/findings/finding.js';
import { type LostValue, lostValuesOf } from '../../engine/findings/lost-values.js';
import { MASK } from '../../engine/policy/masking.js';
import { groupBy, unique } from '../../engine/text/collections.js';
import { listed } from '../../engine/text/phrases.js';

export interface Value extends Restoration {
  /** Its path, as far as it may be shown. */
  readonly label: string;
  /** Its redacted leaves are left out, so more than this may rightly be there. */
  readonly isPartial: boolean;
  /** What may be overwritten: what the loss left behind. */
  readonly mayReplace: readonly Json[];
  /** Someone has set this place since the loss, so if it is empty now, that is a later choice. */
  readonly wasSetSince?: boolean;
}

export interface Restorable {
  readonly values: readonly Value[];
  /** What the finding holds no value for, and why, as a phrase. Empty where it holds all. */
  readonly lacks: string;
}

export const pathsOf = (values: readonly Value[]): string => listed(unique(values.map(({ label }) => label)), 300);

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
function withoutMasks(value: Json): Json | undefined {
  if (!isMasked(value)) return value;
  const isVariable = textField(value, 'name') !== '' && isMasked(field(value, 'value'));
  if (isObject(value) && !isVariable) {
    const fields = Object.entries(value).map(([key, inner]) => [key, withoutMasks(inner)] as const);
    const kept = fields.filter((entry): entry is [string, Json] => entry[1] !== undefined);
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  const isListOfItems = Array.isArray(value) && !value.includes(MASK);
  const kept = isListOfItems ? value.map(withoutMasks).filter((item) => item !== undefined) : [];
  return kept.length > 0 ? kept : undefined;
}

/** No rule records anything else, so a record that names it was not made by one. */
function isContent([top, section]: Path): boolean {
  if (top === 'metadata') return METADATA_CONTENT.some((name) => name === section);
  return typeof top === 'string' && top !== 'apiVersion' && top !== 'kind';
}

/** What a finding can put back: of all its paths, or of the `wanted` ones. */
export function restorableOf(
  finding: StoredFinding,
  shown: (path: Path) => Path = (path) => path,
  wanted: (part: LostValue) => boolean = () => true,
): Restorable {
  const lost = finding.exact ?? finding;
  const parts = lostValuesOf(lost);
  const values: Value[] = [];
  const missing: [why: string, label: string][] = [];
  for (const { text, path, restoration, isMasked: isPartial = false } of parts.filter(wanted)) {
    const label = formatPath(shown(path));
    if (!restoration) missing.push([WITHHELD[lost.withheld ?? 'redacted'], label]);
    else if (!isContent(path)) missing.push(['not of a sort that patchguard records', label]);
    // Without its text a value would come back as a stub.
    else if (isPartial && !finding.exact) missing.push(['hidden in the log, and only the store has them', label]);
    else {
      const value = isPartial ? withoutMasks(restoration.value) : restoration.value;
      const mayReplace = leftBehind(lost, text, restoration.value, finding.reason);
      if (isPartial) missing.push(['in part masked or redacted', label]);
      if (value !== undefined) values.push({ ...restoration, label, value, isPartial, mayReplace });
    }
  }
  if (lost.omittedPaths && parts.every(wanted))
    missing.push([WITHHELD['too-large'], `${lost.omittedPaths} more paths`]);
  const phrases = [...groupBy(missing, ([why]) => why)].map(
    ([why, alike]) => `the values of ${listed(unique(alike.map(([, label]) => label)), 300)} were ${why}`,
  );
  return { values, lacks: phrases.join('; ') };
}
