import { hash } from 'node:crypto';
import { stringifyExact } from '../../engine/fields/json-text.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { type Finding, type LostValues, lostValuesIn } from '../../engine/findings/finding.js';
import { lostValuesOf } from '../../engine/findings/lost-values.js';
import { addTallies, type Tally, tallyOf, totalsOf } from '../../engine/findings/tally.js';
import type { Severity } from '../../engine/policy/vocabulary.js';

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

export const LEAST_FIRST: readonly Severity[] = ['info', 'warning', 'error'];
export const RANKS = 1 + 2 * LEAST_FIRST.length;

const isWorse = (a: Severity, b: Severity): boolean => LEAST_FIRST.indexOf(a) > LEAST_FIRST.indexOf(b);

/** Errors go last and, within a severity, writes that landed: the others took nothing away. */
export function rankFor(severity: Severity, landed: boolean, isRoutine: boolean): number {
  return isRoutine ? 0 : 1 + 2 * LEAST_FIRST.indexOf(severity) + Number(landed);
}

/** Controllers delete what they own by the thousand. */
export const isRoutine = ({ finding, worst }: StoreRecord): boolean => finding.reason === 'owned' && worst === 'info';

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
