import { firstTimeOf, writesOf } from '../../cases/repeats.js';
import type { WriteBacks } from '../../cases/write-backs.js';
import { hash } from '../../fields/hash.js';
import { stringifyExact } from '../../fields/json-text.js';
import { objectLabel, writeOf } from '../../findings/finding.js';
import type { StoredFinding } from '../../input/findings-file.js';
import { isLossRule } from '../../policy/vocabulary.js';
import { splitApiVersion } from '../../shape/api-version.js';
import { counted, printable } from '../../text/phrases.js';
import { lossDiff } from '../loss-diff.js';
import { userLabel } from '../text-report.js';
import type { Fold, Occurrence, PageData } from './page-data.js';

/** Each kind of finding has room of its own, so that noise cannot take the place of a loss. */
const ROWS = { errors: 10_000, 'other losses': 5_000, 'other warnings': 2_500, 'other info findings': 2_500 };
type Tier = keyof typeof ROWS;

// Past its tier's rows, a controller still gets its first few, so that a noisy one cannot hide another.
const ROWS_A_CONTROLLER = 5;
const SPARE_ROWS = 2_000;
const EXACT_FINDINGS = 40_000;
const JOINED_SECONDS = 600;
const VALUE_CHARACTERS = 12_000_000;
const PATHS_WITHOUT_ROOM = 5;

interface Kept {
  sample: StoredFinding;
  size: number;
  /** The sample's values did not fit. */
  isCut: boolean;
  readonly occurrences: Occurrence[];
}

interface Usage {
  rows: number;
  occurrences: number;
  leftOut: number;
  readonly rowsByUser: Map<string, number>;
}

function tierOf({ severity, wouldDeny, rule }: StoredFinding): Tier {
  if (severity === 'error' || wouldDeny) return 'errors';
  if (isLossRule(rule)) return 'other losses';
  return severity === 'warning' ? 'other warnings' : 'other info findings';
}

function keyOf({ user, rule, severity, object, paths }: StoredFinding): number {
  return hash(user, rule, severity, splitApiVersion(object.apiVersion).group, objectLabel(object), ...paths.toSorted());
}

const inSeconds = (milliseconds: number): number => Math.floor(milliseconds / 1000);
const denialOf = (finding: StoredFinding): number => (finding.wouldDeny ? hash(writeOf(finding)) : 0);

/** The one to restore from is the latest that took values away. */
function isBetterSample(a: StoredFinding, b: StoredFinding): boolean {
  return (Number(a.action === 'logged') - Number(b.action === 'logged') || Date.parse(a.time) - Date.parse(b.time)) > 0;
}

/** Folds the repeats of a finding into one row, and keeps as many rows as a page can carry. */
export class Folds {
  private readonly kept = new Map<number, Kept>();
  private readonly usage = new Map<Tier, Usage>();
  private readonly sources: string[] = [];
  private room = VALUE_CHARACTERS;
  private joined = 0;

  add(finding: StoredFinding, source: string): void {
    const [key, tier] = [keyOf(finding), tierOf(finding)];
    const usage = this.usage.get(tier) ?? { rows: 0, occurrences: 0, leftOut: 0, rowsByUser: new Map() };
    this.usage.set(tier, usage);
    let fold = this.kept.get(key);
    if (!fold) {
      const own = usage.rowsByUser.get(finding.user) ?? 0;
      if (usage.rows >= ROWS[tier] + (own < ROWS_A_CONTROLLER ? SPARE_ROWS : 0)) {
        usage.leftOut++;
        return;
      }
      usage.rows++;
      usage.rowsByUser.set(finding.user, own + 1);
      fold = { sample: finding, size: 0, isCut: false, occurrences: [] };
      this.kept.set(key, fold);
    }
    if (fold.sample === finding || isBetterSample(finding, fold.sample)) this.keepSample(fold, finding);
    this.addOccurrence(fold, this.occurrenceOf(finding, source), usage);
  }

  /** The write of a finding that was already added was denied after all. */
  amend(denied: StoredFinding, countsAsDenial: boolean): void {
    const occurrence = this.kept.get(keyOf(denied))?.occurrences.findLast(({ id }) => id === denied.id);
    if (!occurrence) return;
    occurrence.action = 'denied';
    if (countsAsDenial) occurrence.denial = denialOf(denied);
  }

  /** The bounds that were passed. */
  notes(): string[] {
    const cut = [...this.kept.values()].filter(({ isCut }) => isCut).length;
    return [
      ...[...this.usage].map(
        ([tier, { leftOut }]) =>
          leftOut > 0 &&
          `This page is incomplete: it has room for ${ROWS[tier]} distinct ${tier}, and leaves ${counted(leftOut, 'finding')} out of all below. ` +
            'A filter that finds nothing here proves nothing. Run the report again with --namespace, --user or --since.',
      ),
      this.joined > 0 &&
        `Past ${EXACT_FINDINGS} findings of a kind, repeats are counted at the time of an earlier one and their ids are not kept: ${this.joined} here.`,
      cut > 0 && `${counted(cut, 'row')} had no room for values, or for more than ${PATHS_WITHOUT_ROOM} paths.`,
    ].filter((note) => typeof note === 'string');
  }

  pageData(writeBacks: WriteBacks): PageData {
    const folds = [...this.kept.values()].map(({ sample, isCut, occurrences }): Fold => {
      const { id, user, manager, rule, severity, object, paths, message, hint } = sample;
      const evidence = writeBacks.evidenceFor(sample);
      return {
        id: printable(id),
        user: printable(userLabel(user)),
        manager: printable(manager),
        rule: printable(rule),
        severity,
        namespace: printable(object.namespace) || '(cluster)',
        object: printable(objectLabel(object)),
        paths: paths.map(printable),
        isLoss: isLossRule(rule),
        writtenBack: evidence && printable(evidence),
        message: printable(message),
        hint: printable(hint),
        diff: isCut ? [] : lossDiff(sample).map(printable),
        occurrences: occurrences.sort((a, b) => a.time - b.time),
      };
    });
    return { sources: this.sources.map(printable), folds };
  }

  private keepSample(fold: Kept, { exact: _private, ownership: _unused, ...sample }: StoredFinding): void {
    const { paths, restore, masked, replacedBy } = sample;
    const size = stringifyExact([paths, restore, masked, replacedBy]).length;
    this.room += fold.size;
    // Small ones always fit, so that a few large values cannot take the room of all that follow.
    fold.isCut = size > Math.max(this.room, 500);
    fold.size = fold.isCut ? 0 : size;
    this.room -= fold.size;
    const bare = { restore: undefined, masked: undefined, replacedBy: undefined };
    fold.sample = fold.isCut ? { ...sample, ...bare, paths: paths.slice(0, PATHS_WITHOUT_ROOM) } : sample;
  }

  private occurrenceOf(finding: StoredFinding, source: string): Occurrence {
    const { id, otherIds, action, seconds } = finding;
    const [time, first] = [inSeconds(Date.parse(finding.time)), inSeconds(firstTimeOf(finding))];
    if (!this.sources.includes(source)) this.sources.push(source);
    return {
      id: printable(id),
      otherIds: otherIds?.map(printable),
      time,
      first: first < time ? first : undefined,
      began: seconds === undefined ? undefined : Math.max(0, first - Math.max(0, Math.round(seconds))),
      source: this.sources.indexOf(source),
      action,
      denial: denialOf(finding),
      findings: 1,
      writes: writesOf(finding),
    };
  }

  private addOccurrence({ occurrences }: Kept, added: Occurrence, usage: Usage): void {
    const isAlike = ({ action, denial }: Occurrence) => action === added.action && !denial === !added.denial;
    const last = usage.occurrences >= EXACT_FINDINGS ? occurrences.findLast(isAlike) : undefined;
    if (last && (Math.abs(added.time - last.time) < JOINED_SECONDS || usage.occurrences >= 2 * EXACT_FINDINGS)) {
      last.findings++;
      last.writes += added.writes;
      this.joined++;
    } else {
      occurrences.push(added);
      usage.occurrences++;
    }
  }
}
