import { field, type Json, textField } from '../../engine/fields/json.js';
import { entriesOf, managedFieldsOf } from '../../engine/fields/managed-fields.js';
import type { SeenAt } from '../../engine/guard/response.js';
import { InputError } from '../../engine/text/input-error.js';
import { parseInstant } from '../../engine/text/instant.js';
import { counted } from '../../engine/text/phrases.js';
import { readReview } from '../../engine/write/admission-review.js';
import type { Update } from '../../engine/write/update.js';
import { type ReadObserver, readRecords } from '../../io/input/records.js';
import { displayName } from '../../io/input/text-file.js';
import { type AuditEntry, readAuditEntry } from './audit-entry.js';
import { AuditPairs } from './audit-pairs.js';

export interface Call {
  readonly update: Update;
  readonly seenAt: SeenAt;
  readonly at: number;
  /** In a recording by `patchguard test`, which of the suite's API servers made it. */
  readonly suite?: string;
}

/** A record that holds neither an update nor an entry is readable, and of no interest. */
interface Recorded extends Partial<Call> {
  readonly entry?: AuditEntry;
}

const OUT_OF_TURN = 50;

function timeIn(record: Json, key: string): number {
  const time = parseInstant(textField(record, key));
  if (Number.isNaN(time)) throw new InputError(`${key} must be a time with its zone, such as 2026-01-01T10:00:00Z`);
  return time;
}

/** A bare review has no time of its own, but the API server has just stamped its writer's entry. */
function stampedTime(update: Update | undefined): number | undefined {
  const times = entriesOf(managedFieldsOf(update?.after)).map(({ time }) => Date.parse(time));
  return times.filter(Number.isFinite).sort((a, b) => b - a)[0];
}

const isAuditEvent = (value: Json): boolean =>
  field(value, 'auditID') !== undefined ||
  (textField(value, 'apiVersion') === 'audit.k8s.io/v1' && textField(value, 'kind') !== 'EventList');

const LOG = {
  isRecord: (value: Json) =>
    isAuditEvent(value) || field(value, 'review') !== undefined || textField(value, 'kind') === 'AdmissionReview',
  trace: /audit\.k8s\.io|auditID|AdmissionReview/,
};

/** Versions are paired in the order of the log. Requests finish a little out of turn, but not most of them. */
async function* oldestFirst(file: string, observer: ReadObserver): AsyncGenerator<Recorded> {
  let previous = 0;
  let lead = 0;
  const refuseIfBehind = (by: number): void => {
    if (lead < -by)
      throw new InputError(
        `${displayName(file)}: it is in newest-first order; export it oldest first, or pass it through tac`,
      );
  };
  for await (const recorded of readRecords(file, { sort: 'traffic', log: LOG, read: readRecorded }, observer)) {
    const at = recorded.seenAt === 'sole' ? undefined : recorded.at;
    if (at && previous) lead += Math.sign(at - previous);
    previous = at ?? previous;
    refuseIfBehind(OUT_OF_TURN);
    yield recorded;
  }
  refuseIfBehind(0);
}

function readRecorded(record: Json): Recorded {
  if (isAuditEvent(record)) {
    return { at: timeIn(record, 'stageTimestamp'), entry: readAuditEntry(record) };
  }
  const review = field(record, 'review');
  if (review === undefined) {
    const { update } = readReview(record);
    return { at: stampedTime(update), update, seenAt: 'sole' };
  }
  const stage = textField(record, 'stage');
  if (stage !== 'mutate' && stage !== 'validate') throw new InputError('stage must be mutate or validate');
  return {
    at: timeIn(record, 'at'),
    update: readReview(review).update,
    seenAt: stage,
    suite: textField(record, 'suite'),
  };
}

/** Several files as one stream, earliest first, as the logs of several API servers or replicas need. */
async function* byTime(streams: readonly AsyncGenerator<Recorded>[]): AsyncGenerator<Recorded> {
  const heads = new Map<AsyncGenerator<Recorded>, Recorded>();
  const advance = async (stream: AsyncGenerator<Recorded>): Promise<void> => {
    const next = await stream.next();
    if (next.done) heads.delete(stream);
    else heads.set(stream, next.value);
  };
  for (const stream of streams) await advance(stream);
  while (heads.size > 0) {
    const [stream, recorded] = [...heads].reduce((a, b) => ((b[1].at ?? 0) < (a[1].at ?? 0) ? b : a));
    yield recorded;
    await advance(stream);
  }
}

/** Recorded reviews and audit logs, as the calls that the engine would have got. */
export class Traffic {
  count = 0;
  private readonly audit = new AuditPairs();
  private bare = 0;

  async *calls(files: readonly string[], observer: ReadObserver): AsyncGenerator<Call> {
    const streams = files.map((file) => oldestFirst(file, observer));
    let latest: number | undefined;
    for await (const { at, entry, update: given, seenAt = 'stored', suite } of byTime(streams)) {
      const update = entry ? this.audit.next(entry) : given;
      if (!update) continue;
      if (update.operation !== 'creation') this.count++;
      if (seenAt === 'sole') this.bare++;
      latest = Math.max(at ?? latest ?? Date.now(), seenAt === 'sole' ? (latest ?? 0) : 0);
      yield { update, seenAt, at: latest, suite };
    }
  }

  /** The log names updates, and holds neither object of any. */
  get lacksObjects(): boolean {
    return this.audit.lacksObjects;
  }

  notes(): string[] {
    const bare = `${counted(this.bare, 'review')} had no recorded time, so rates go by the times in managedFields.`;
    return [...(this.bare > 1 ? [bare] : []), ...this.audit.notes()];
  }
}
