// A record as the Kubernetes object that holds it.

import { z } from 'zod';
import { hash as quickHash } from '../../engine/fields/hash.js';
import { isObject, type Json, type JsonObject, textField } from '../../engine/fields/json.js';
import { parseJson, stringifyExact } from '../../engine/fields/json-text.js';
import { parsePathList } from '../../engine/fields/path-parser.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { FINDING_SCHEMA, type LostValues, lostValuesIn } from '../../engine/findings/finding.js';
import { totalsOf } from '../../engine/findings/tally.js';
import type { KnownLoss } from '../../engine/history/lost-lately.js';
import { PLACES_A_WRITE, placeOf } from '../../engine/history/lost-lately.js';
import { isRemovalRule, SEVERITIES } from '../../engine/policy/vocabulary.js';
import { InputError } from '../../engine/text/input-error.js';
import { printable } from '../../engine/text/phrases.js';
import { readFinding } from '../input/findings-file.js';
import type { StoreRecord } from './store-record.js';
import { isRoutine, LEAST_FIRST, rankFor, recordName } from './store-record.js';

export const STORE_API_VERSION = 'patchguard.io/v1';

/** What eviction needs to know, which is kept in the metadata so that no replica has to load values. */
export interface EvictionKey {
  readonly rank: number;
  readonly bytes: number;
  readonly time: number;
}

const SEVERITY = 'patchguard.io/severity';
const LANDED = 'patchguard.io/landed';
const ROUTINE = 'patchguard.io/routine';
const BYTES = 'patchguard.io/bytes';
const LOST = 'patchguard.io/lost';
const LAST_TIME = 'patchguard.io/last-time';
/** Allows for the key, metadata and managedFields of a record. bench/store.js measures them. */
const METADATA_BYTES = 1200;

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
