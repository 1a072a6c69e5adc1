// A finding as a log has it, and as the store does.

import { LRUCache } from 'lru-cache';
import { field, type Json } from '../fields/json.js';
import { formatPath } from '../fields/path.js';
import { parsePathList, recordedPath } from '../fields/path-parser.js';
import { MASK, Masking } from '../policy/masking.js';
import { Policy } from '../policy/policy.js';
import { cached } from '../text/collections.js';
import { type LostValues, lostValuesIn, type MaskedValue, type StoredFinding, updateOf } from './finding.js';
import { bytesOf, type LostValue, lostValuesOf, recordPaths } from './lost-values.js';

/** A mask may be longer than what it hides, and a record holds both. Past this, whole values are masked. */
const MASKED_BYTES = 48 * 1024;
const BUILT_IN = new Policy();
/** The built-in policy hides the same in all objects of a kind. */
const maskingByKind = new LRUCache<string, Masking>({ max: 200 });

/** If anything has to be hidden, no patch is left: the positions and owners in half of one would be wrong. */
export function hideText(exact: LostValues, parts: readonly LostValue[], masking: Masking): LostValues {
  const masked: MaskedValue[] = [];
  const replaced: [string, Json][] = [];
  let hidesAny = false;
  let room = MASKED_BYTES;
  for (const { text, path, restoration } of parts) {
    const shownPath = masking.path(path);
    hidesAny ||= shownPath !== path;
    if (!restoration) continue;
    const value = masking.view(path, restoration.value);
    room -= bytesOf(value);
    masked.push({ path: formatPath(shownPath), value: room < 0 ? MASK : value, index: restoration.index });
    const left = field(exact.replacedBy, text);
    const shownLeft = left === undefined ? undefined : masking.view(path, left);
    room -= bytesOf(shownLeft ?? null);
    if (shownLeft !== undefined) replaced.push([formatPath(shownPath), room < 0 ? MASK : shownLeft]);
    hidesAny ||= value !== restoration.value || shownLeft !== left;
  }
  const neighbours = Object.entries(exact.order ?? {}).flatMap(([list, items]) => items.map((item) => list + item));
  hidesAny ||= neighbours.flatMap(parsePathList).some((path) => masking.path(path) !== path);
  if (!hidesAny) return exact;
  const paths = parts.map(({ path }) => path);
  const withheld = exact.withheld ?? (masked.length > 0 ? 'redacted' : undefined);
  return {
    ...recordPaths(paths, masking, paths.length + (exact.omittedPaths ?? 0)),
    ...(masked.length > 0 && { masked, replacedBy: Object.fromEntries(replaced) }),
    ...(withheld && { withheld }),
  };
}

/** Earlier releases logged all text that did not look like a credential, and --show-values logs all. */
export function withTextHidden(finding: StoredFinding): StoredFinding {
  const earlier = finding.earlier && withTextHidden(finding.earlier);
  if (finding.textHidden) return earlier ? { ...finding, earlier } : finding;
  const { apiVersion, kind } = finding.object;
  const masking = cached(maskingByKind, `${apiVersion} ${kind}`, () => new Masking(BUILT_IN, updateOf(finding), 'log'));
  const exact = finding.exact ?? lostValuesIn(finding);
  let { message } = finding;
  const shown = (text: string): string => {
    const path = recordedPath(text);
    if (path.length > 0 && masking.path(path) === path) return text;
    const hidden = formatPath(masking.path(path));
    message = message.replaceAll(text, () => hidden);
    return hidden;
  };
  finding.paths.forEach(shown);
  const sets = finding.sets?.map(shown);
  const values = lostValuesIn(hideText(exact, lostValuesOf(exact), masking));
  return { ...finding, ...values, textHidden: true, sets, message, exact, earlier };
}

/** For --show-values. What is redacted was never kept. */
export function withValuesShown<Found extends StoredFinding>(finding: Found, exact = finding.exact): Found {
  return { ...finding, ...lostValuesIn(exact ?? finding), textHidden: undefined };
}
