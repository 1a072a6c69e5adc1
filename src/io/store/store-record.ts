import { hash } from 'node:crypto';
import { z } from 'zod';
import { hash as quickHash } from '../../engine/fields/hash.js';
import { isObject, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import { parseJson, stringifyExact } from '../../engine/fields/json-text.js';
import { parsePathList } from '../../engine/fields/path-parser.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { FINDING_SCHEMA, type Finding, type LostValues, lostValuesIn } from '../../engine/findings/finding.js';
import { lostValuesOf } from '../../engine/findings/lost-values.js';
import { addTallies, type Tally, tallyOf, totalsOf } from '../../engine/findings/tally.js';
import type { KnownLoss } from '../../engine/history/lost-lately.js';
import { PLACES_A_WRITE, placeOf } from '../../engine/history/lost-lately.js';
import { isRemovalRule, SEVERITIES, type Severity } from '../../engine/policy/vocabulary.js';
import { InputError } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';
import { readFinding } from '../input/findings-file.js';

export const STORE_API_VERSION = 'patchguard.io/v1';

/** The writes of one user that one rule found on the same paths of one object. docs/store.md has the format. */
export interface StoreRecord {
  /** The latest finding, with the id, object and lost values of the write that matters most for a restore. */
  readonly finding: StoredFinding;
  readonly exact?: LostValues;
  /** The largest other values that landed before those, with their own `exact`. A stub must not cost the real value. */
  readonly earlier?: StoredFinding;
  readonly valuesFrom: { readonly time: string; readonly landed: boolean };
  readonly firstTime: string;
  readonly worst: Severity;
  readonly tally: Tally;
}

/** What eviction needs to know, which is kept in the metadata so that no replica has to load values. */
export interface EvictionKey {
  readonly rank: number;
  readonly bytes: number;
  readonly time: number;
}

const LEAST_FIRST: readonly Severity[] = ['info', 'warning', 'error'];
export const RANKS = 1 + 2 * LEAST_FIRST.length;
const SEVERITY = 'patchguard.io/severity';
const LANDED = 'patchguard.io/landed';
const ROUTINE = 'patchguard.io/routine';
const BYTES = 'patchguard.io/bytes';
const LOST = 'patchguard.io/lost';
const LAST_TIME = 'patchguard.io/last-time';
/** Allows for the key, metadata and managedFields of a record. bench/store.js measures them. */
const METADATA_BYTES = 1200;

const isWorse = (a: Severity, b: Severity): boolean => LEAST_FIRST.indexOf(a) > LEAST_FIRST.indexOf(b);

/** Errors go last and, within a severity, writes that landed: the others took nothing away. */
function rankFor(severity: Severity, landed: boolean, isRoutine: boolean): number {
  return isRoutine ? 0 : 1 + 2 * LEAST_FIRST.indexOf(severity) + Number(landed);
}

/** Controllers delete what they own by the thousand. */
const isRoutine = ({ finding, worst }: StoreRecord): boolean => finding.reason === 'owned' && worst === 'info';

export const rankOf = (record: StoreRecord): number =>
  rankFor(record.worst, record.valuesFrom.landed, isRoutine(record));

/** Replicas of every version must agree on this. Exact paths tell apart items whose keys the log hides. */
export function recordName(finding: StoredFinding, exact?: LostValues): string {
  const { user, rule, object, subresource } = finding;
  const { uid, kind, namespace, name } = object;
  const { paths } = exact ?? finding;
  const identity = [user, rule, uid || [kind, namespace, name], subresource, paths.toSorted()];
  return `${rule}-${hash('sha256', JSON.stringify(identity)).slice(0, 20)}`;
}

export function recordOf(finding: Finding, exact?: LostValues): StoreRecord {
  const { time, action, severity } = finding;
  const valuesFrom = { time, landed: action === 'logged' };
  return { finding, exact, valuesFrom, firstTime: time, worst: severity, tally: tallyOf(finding) };
}

function earlierOf(records: readonly StoreRecord[], kept: StoreRecord): StoredFinding | undefined {
  const textOf = (finding: StoredFinding): string =>
    stringifyExact(
      lostValuesOf(finding.exact ?? finding).flatMap(({ restoration }) => (restoration ? [restoration.value] : [])),
    );
  const asLanded = ({ finding, exact, valuesFrom }: StoreRecord): StoredFinding => ({
    ...finding,
    exact,
    time: valuesFrom.time,
    action: 'logged',
  });
  const texts = records
    .flatMap((record) => [record.earlier, record.valuesFrom.landed ? asLanded(record) : undefined])
    .flatMap((finding) => (finding ? [{ finding, text: textOf(finding) }] : []));
  const latest = textOf(asLanded(kept));
  return texts.filter(({ text }) => text !== latest && text !== '[]').sort((a, b) => b.text.length - a.text.length)[0]
    ?.finding;
}

/** Where times are equal, `added` counts as the later. */
export function mergeRecords(known: StoreRecord, added: StoreRecord): StoreRecord {
  const later = (timeOf: (record: StoreRecord) => string): StoreRecord =>
    Date.parse(timeOf(known)) > Date.parse(timeOf(added)) ? known : added;
  const landed = [known, added].filter(({ valuesFrom }) => valuesFrom.landed);
  const kept = (landed.length === 1 && landed[0]) || later(({ valuesFrom }) => valuesFrom.time);
  const { id, object, owners } = kept.finding;
  const latest = later(({ finding }) => finding.time).finding;
  const { time, action, mode, stage } = latest;
  // A controller's repeat sets nothing, and so looks harmless. It must not close the case of the first write.
  const severest = (landed.length > 0 ? landed : [known, added])
    .map(({ finding }) => finding)
    .find((each) => isWorse(each.severity, latest.severity));
  return {
    finding: { ...(severest ?? latest), time, action, mode, stage, id, object, owners, ...lostValuesIn(kept.finding) },
    exact: kept.exact,
    earlier: earlierOf([added, known], kept),
    valuesFrom: kept.valuesFrom,
    firstTime: later(({ firstTime }) => firstTime) === added ? known.firstTime : added.firstTime,
    worst: isWorse(known.worst, added.worst) ? known.worst : added.worst,
    tally: addTallies(known.tally, added.tally),
  };
}

export function toStoredFinding({ finding, exact, earlier, firstTime, tally }: StoreRecord): StoredFinding {
  const otherIds = tally.recent.map(({ id }) => id).filter((id) => id !== finding.id);
  return { ...finding, ...totalsOf(tally), firstTime, ...(otherIds.length > 0 && { otherIds }), exact, earlier };
}

function knownLossOf(finding: StoredFinding, exact?: LostValues): KnownLoss {
  const paths = (exact ?? finding).paths.slice(0, PLACES_A_WRITE).flatMap(parsePathList);
  return { object: quickHash(finding.object.uid), places: paths.map(placeOf), loser: finding.user };
}

/** Values are JSON text, since the API server would round large numbers and prune nulls. */
export function toResource(record: StoreRecord, resourceVersion?: string): JsonObject {
  const { finding, exact, earlier, valuesFrom, firstTime, worst, tally } = record;
  const { kind, namespace, name } = finding.object;
  const spec = {
    id: finding.id,
    rule: finding.rule,
    severity: worst,
    object: printable([kind, namespace, name].filter(Boolean).join('/')),
    writer: printable(finding.user),
    action: finding.action,
    count: totalsOf(tally).writes,
    firstTime,
    lastTime: finding.time,
    finding: stringifyExact({ schema: FINDING_SCHEMA, ...finding }),
    ...(exact && { exact: stringifyExact(exact) }),
    ...(earlier && { earlier: stringifyExact({ schema: FINDING_SCHEMA, ...earlier }) }),
    valuesFrom,
    tally: JSON.stringify(tally),
  };
  const lost =
    valuesFrom.landed && (isRemovalRule(finding.rule) || finding.rule === 'recreate')
      ? JSON.stringify(knownLossOf(finding, exact))
      : '';
  const bytes = Buffer.byteLength(JSON.stringify(spec) + lost) + METADATA_BYTES;
  const metadata = {
    name: recordName(finding, exact),
    ...(resourceVersion && { resourceVersion }),
    labels: { [SEVERITY]: worst, [LANDED]: String(valuesFrom.landed), ...(isRoutine(record) && { [ROUTINE]: 'true' }) },
    annotations: { [BYTES]: String(bytes), [LAST_TIME]: finding.time, ...(lost && { [LOST]: lost }) },
  };
  return { apiVersion: STORE_API_VERSION, kind: 'Finding', metadata, spec };
}

/** An object that patchguard did not write ranks as info, and ages from its creation. */
export function evictionKeyOf(metadata: JsonObject): EvictionKey {
  const { labels, annotations } = metadata;
  const severity = LEAST_FIRST.find((each) => each === textField(labels, SEVERITY)) ?? 'info';
  return {
    rank: rankFor(severity, textField(labels, LANDED) === 'true', textField(labels, ROUTINE) === 'true'),
    bytes: Math.max(Number(textField(annotations, BYTES)) || 0, METADATA_BYTES),
    time: Date.parse(textField(annotations, LAST_TIME)) || Date.parse(textField(metadata, 'creationTimestamp')) || 0,
  };
}

function parsed(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined; // the parser's message would quote values
  }
}

const jsonText = z.string().transform(parsed).pipe(z.custom<JsonObject>(isObject));
const count = z.int().min(0);
const seen = z.object({ id: z.string(), at: z.number(), landed: z.boolean(), hooks: z.tuple([count, count, count]) });
const storedSpec = z.object({
  finding: jsonText,
  exact: jsonText.optional(),
  earlier: jsonText.optional(),
  valuesFrom: z.object({ time: z.string(), landed: z.boolean() }),
  firstTime: z.string(),
  severity: z.enum(SEVERITIES),
  tally: z
    .string()
    .transform((text): unknown => parsed(text))
    .pipe(
      z.object({
        writes: count,
        landed: count,
        denied: count.optional(),
        repaired: count.optional(),
        recent: z.array(seen),
      }),
    ),
});

const knownLoss = jsonText.pipe(z.object({ object: z.number(), places: z.array(z.number()), loser: z.string() }));

/** From the metadata alone, which every replica watches. */
export function knownLossIn({ annotations }: JsonObject): KnownLoss | undefined {
  return knownLoss.safeParse(textField(annotations, LOST)).data;
}

function findingIn(line: JsonObject): StoredFinding {
  const finding = readFinding(line);
  if (!finding) throw new InputError('a record with a missing or wrong spec.finding');
  return finding;
}

/** Exact values are checked as those of a finding are. */
function exactIn(
  values: Json | undefined,
  { id, time, rule, severity, object }: StoredFinding,
): LostValues | undefined {
  const frame = { schema: FINDING_SCHEMA, id, time, rule, severity, object: { ...object } };
  return isObject(values) ? lostValuesIn(findingIn({ ...values, ...frame })) : undefined;
}

/** Throws an InputError for a broken one. */
export function fromResource(resource: JsonObject): StoreRecord {
  const { data, error } = storedSpec.safeParse(resource.spec ?? {});
  if (error) throw new InputError(`a record with a missing or wrong spec.${String(error.issues[0]?.path[0])}`);
  const { valuesFrom, firstTime, severity, tally } = data;
  const finding = findingIn(data.finding);
  const earlier = data.earlier && { ...findingIn(data.earlier), exact: exactIn(data.earlier.exact, finding) };
  return { finding, exact: exactIn(data.exact, finding), earlier, valuesFrom, firstTime, worst: severity, tally };
}

export function readableRecord(resource: JsonObject): StoreRecord | undefined {
  try {
    return fromResource(resource);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
