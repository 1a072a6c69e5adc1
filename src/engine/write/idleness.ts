import type { Change } from '../fields/diff.js';
import { hash, hashValue } from '../fields/hash.js';
import { isContainer, isObject, isTime, type Json, objectField, someScalar, without } from '../fields/json.js';
import { formatPath, type Path, type Step } from '../fields/path.js';
import { isInsideCondition } from '../shape/conditions.js';
import { fromBase64, mayBeDocument } from '../shape/documents.js';
import type { Write } from './write.js';

/** How a write manages to change nothing of substance. */
export interface Idleness {
  readonly reason: 'restamps' | 'reorders' | 'new-ids' | 'flips' | 'timestamp-only';
  readonly paths: readonly Path[];
  /** Writes count towards one loop only if they agree in this. */
  readonly topic?: string;
  /** A hash of the stored values that it replaces. If these are the same next time, it was not stored. */
  readonly replaces: number;
  /** For a write that leaves no trace, a hash of the object's content. */
  readonly content?: number;
}

/** Seconds since 1970 for the years 2017 to 2065. */
const EPOCH_SECONDS = { from: 1.5e9, to: 3e9 };
const TIME_NAME = /time|stamp|seen|last|epoch|updated|heartbeat|[a-z_-]At$|_at$/i;
const A_DAY = 86_400;
const ID_FORMS = [
  /\d{4}-\d\d-\d\d[T ][\d:.]+/,
  // Eight characters or more that mix letters and digits, as UUIDs do.
  /\b(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[a-z])[\w-]{8,}/,
  // A shorter one must be hexadecimal, mixed unlike a quantity or a duration, or called an id.
  /\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{4,7}\b|\b(?![\dhms]+\b)(?=\w{0,6}\d[a-z])(?=\w{0,6}[a-z]\d)\w{5,7}\b/,
  /(?<=\b(?:request|req|trace|(?:request|trace|correlation)?[_-]?id)[\s:=#"]{1,3})[\w-]{4,}/,
];
const ID_IN_TEXT = new RegExp(ID_FORMS.map(({ source }) => source).join('|'), 'gi');
const MAX_MESSAGE_LENGTH = 4096;

/** A count of bytes may be as large as a Unix time, so the field's name or the clock has to agree. */
function isUnixTime(value: Json | undefined, name: Step | undefined, now: number): boolean {
  const number = typeof value === 'string' && value.length > 20 ? Number.NaN : Number(isContainer(value) ? 0 : value);
  if (!(number >= EPOCH_SECONDS.from)) return false;
  const seconds = number / 1000 ** Math.floor(Math.log10(number / 1e9) / 3);
  if (seconds < EPOCH_SECONDS.from || seconds > EPOCH_SECONDS.to) return false;
  return TIME_NAME.test(String(name)) || Math.abs(seconds - now / 1000) < A_DAY;
}

/** The same for two values that differ only in times and in the order of lists. */
function substance(value: Json | undefined): number {
  if (Array.isArray(value)) return hash('list', value.map(substance).sort().join());
  if (!isObject(value)) return isTime(value) ? 0 : hashValue(value);
  const fields = Object.entries(value).map(([key, inner]) => hash(key, `${substance(inner)}`));
  return hash('map', fields.sort().join());
}

/** A document whose parts changed places has the same characters. Telling that takes no parser. */
function isReshuffled(before: string, after: string): boolean {
  if (before.length !== after.length || !mayBeDocument(before)) return false;
  return Buffer.from(before).sort().equals(Buffer.from(after).sort());
}

type Way = Exclude<Idleness['reason'], 'timestamp-only' | 'flips'>;

/** How one change amounts to nothing, if it does. */
function wayOf({ path, before, after, reordered }: Change, write: Write, now: number): Way | undefined {
  if (reordered) return 'reorders';
  if (Array.isArray(before) && Array.isArray(after)) {
    if (before.length !== after.length || substance(before) !== substance(after)) return undefined;
    return someScalar(before, isTime) ? 'restamps' : 'reorders';
  }
  if (isTime(before) && isTime(after)) return 'restamps';
  if (isUnixTime(before, path.at(-1), now) && isUnixTime(after, path.at(-1), now)) return 'restamps';
  if (typeof before !== 'string' || typeof after !== 'string') return undefined;
  if (write.shape.isSecret(path) ? isReshuffled(fromBase64(before), fromBase64(after)) : isReshuffled(before, after))
    return 'reorders';
  const isMessage =
    path[0] === 'status' && before.includes(' ') && Math.max(before.length, after.length) <= MAX_MESSAGE_LENGTH;
  return isMessage && before.replace(ID_IN_TEXT, '') === after.replace(ID_IN_TEXT, '') ? 'new-ids' : undefined;
}

/** A condition has three states, so one that changes many times with nothing else is going back and forth. */
function flippedConditions(changes: readonly Change[]): Path[] {
  const isDetail = ({ path }: Change): boolean => isInsideCondition(path) && path.at(-1) !== 'observedGeneration';
  return changes.every(isDetail) ? changes.map(({ path }) => path).filter((path) => path.at(-1) === 'status') : [];
}

function idleChanges(write: Write, now: number): Pick<Idleness, 'reason' | 'paths' | 'topic'> | undefined {
  const { changes } = write;
  const flipped = flippedConditions(changes);
  if (flipped.length > 0) return { reason: 'flips', paths: flipped, topic: flipped.map(formatPath).join() };
  const ways = new Set<Way>();
  for (const change of changes) {
    const way = wayOf(change, write, now);
    if (!way) return undefined;
    ways.add(way);
  }
  const reason = (['new-ids', 'restamps'] as const).find((way) => ways.has(way)) ?? 'reorders';
  return { reason, paths: changes.map(({ path }) => path) };
}

/** Undefined for a write that does real work. */
export function idlenessOf(write: Write, now: number): Idleness | undefined {
  const { changes, stored, update } = write;
  if (changes.length > 0) {
    const idle = idleChanges(write, now);
    return idle && { ...idle, replaces: hashValue(changes.map(({ before }) => before ?? null)) };
  }
  if (!write.noOp) return undefined;
  const metadata = without(objectField(update.before, 'metadata'), ['managedFields', 'resourceVersion']);
  return {
    reason: 'timestamp-only',
    paths: [['metadata', 'managedFields']],
    replaces: hash(...stored.entries.filter(({ manager }) => manager === write.writer.manager).map(({ time }) => time)),
    content: hashValue({ ...update.before, metadata }),
  };
}
