import type { Counted } from '../../../engine/cases/cases.js';
import type { CommandLines } from '../../../engine/cases/command-lines.js';
import { firstTimeOf } from '../../../engine/cases/counting.js';
import { stringifyExact } from '../../../engine/fields/json-text.js';
import type { StoredFinding } from '../../../engine/findings/finding.js';
import { hasLanded, objectLabel } from '../../../engine/findings/finding.js';
import { isLossRule, SEVERITIES, type Severity } from '../../../engine/policy/vocabulary.js';
import { restorableOf } from '../../restore/restorable.js';
import { lossDiff, stoppedText } from '../loss-diff.js';
import type { Cell, Detail, Row } from './page-data.js';

const MAX_CELLS = 200_000;
/** So that a noisy case cannot hide another, each has this many rows whatever room is left. */
const ROWS_A_CASE = 5;

interface Kept extends Omit<Row, 'cells' | 'details'> {
  severity: Severity;
  cells: Map<number, Cell>;
  /** Of its worst severity. */
  latest?: StoredFinding;
  readonly earlier: StoredFinding[];
}

const inSeconds = (milliseconds: number): number => Math.floor(milliseconds / 1000);
const sizeOf = (finding: StoredFinding | undefined): number => (finding ? stringifyExact(finding).length : 0);

function addCell(cells: Map<number, Cell>, step: number, added: Cell): void {
  const [time, began, findings, writes, wouldDeny] = cells.get(Math.floor(added[0] / step)) ?? [0, 0, 0, 0, 0];
  const start = Math.min(began || added[1], added[1] || began);
  const sum: Cell = [Math.max(time, added[0]), start, findings + added[2], writes + added[3], wouldDeny + added[4]];
  cells.set(Math.floor(added[0] / step), sum);
}

/** Each case's findings by object. Past a bound it drops detail: names, values and seconds, but no count. */
export class Rows {
  private readonly byCase = new Map<string, Map<string, Kept>>();
  private readonly lines: CommandLines;
  /** Routine findings have room of their own, so that they cannot take that of a loss. */
  private readonly room = {
    rows: 20_000,
    routineRows: 5_000,
    latest: 16e6,
    routine: 3e6,
    earlier: 4e6,
    earlierRoutine: 1e6,
  };
  private readonly dropped = { names: 0, details: 0 };
  private cellsLeft = MAX_CELLS;
  private step = 1;

  constructor(lines: CommandLines) {
    this.lines = lines;
  }

  add({ finding, amounts: { findings, caseWrites: writes, wouldDeny }, within }: Counted): void {
    const row = this.rowOf(within.id, finding);
    const [time, size] = [inSeconds(Date.parse(finding.time)), row.cells.size];
    const began = inSeconds(firstTimeOf(finding)) - Math.round(finding.seconds ?? 0);
    addCell(row.cells, this.step, [time, began < time ? began : 0, findings, writes, wouldDeny]);
    if (size > 0 && row.cells.size > size && --this.cellsLeft < 0) this.coarsen();
    if (findings > 0) this.keep(row, finding);
    else if (finding.action === 'denied') {
      // A write that was let through at one hook may have been denied at the next.
      const logged = [row.latest, ...row.earlier].find((each) => each?.id === finding.id);
      if (logged) Object.assign(logged, { action: finding.action });
    }
  }

  notes(): string[] {
    const { names, details } = this.dropped;
    return [
      names > 0 && `${names} findings are counted under "(other objects)", where no namespace or name finds them.`,
      details > 0 &&
        `${details} findings are counted without their message and values. patchguard explain shows any one.`,
      this.step > 1 && `Times are rounded, by up to ${this.step} s.`,
    ].filter((note) => typeof note === 'string');
  }

  of(caseId: string): Row[] {
    return [...(this.byCase.get(caseId)?.values() ?? [])].map(({ cells, latest, earlier, ...row }) => ({
      ...row,
      cells: [...cells.values()],
      details: [...(latest ? [latest] : []), ...earlier.sort((a, b) => Date.parse(b.time) - Date.parse(a.time))].map(
        (each) => this.detailOf(each),
      ),
    }));
  }

  private detailOf(finding: StoredFinding): Detail {
    const { id, otherIds = [], time, message, rule } = finding;
    const isLost = isLossRule(rule) && hasLanded(finding);
    const { values = [], lacks = '' } = isLost ? restorableOf(finding) : {};
    return {
      ...{
        ids: [id, ...otherIds],
        time: inSeconds(Date.parse(time)),
        message,
        isLost,
        diff: lossDiff(finding, 'whole'),
      },
      caveat: lacks
        ? `Not all can be restored from here: ${lacks}.`
        : isLossRule(rule)
          ? stoppedText(finding)
          : undefined,
      restore: values.length > 0 ? this.lines.restoreFinding(id) : undefined,
    };
  }

  private rowOf(caseId: string, { object, severity, cluster }: StoredFinding): Kept {
    const rows = this.byCase.get(caseId) ?? new Map<string, Kept>();
    this.byCase.set(caseId, rows);
    let place = {
      namespace: object.namespace || '(cluster)',
      object: objectLabel(object) + (cluster ? ` in ${cluster}` : ''),
    };
    const isNew = !rows.has(place.object);
    if (isNew && --this.room[severity === 'info' ? 'routineRows' : 'rows'] < 0 && rows.size >= ROWS_A_CASE) {
      place = { namespace: '(other)', object: '(other objects)' };
      this.dropped.names++;
    }
    const row = rows.get(place.object) ?? { ...place, severity, cells: new Map(), earlier: [] };
    if (SEVERITIES.indexOf(severity) < SEVERITIES.indexOf(row.severity)) row.severity = severity;
    rows.set(place.object, row);
    return row;
  }

  private keep(row: Kept, finding: StoredFinding): void {
    const fits = (room: keyof Rows['room'], size: number): boolean => {
      const hasRoom = size <= this.room[room];
      if (hasRoom) this.room[room] -= size;
      else this.dropped.details++;
      return hasRoom;
    };
    const room = finding.severity === 'info' ? 'routine' : 'latest';
    const isLatest =
      finding.severity === row.severity &&
      !(row.latest?.severity === row.severity && Date.parse(finding.time) < Date.parse(row.latest.time));
    const displaced = isLatest ? row.latest : finding;
    if (isLatest && !fits(room, sizeOf(finding) - sizeOf(row.latest))) return;
    if (isLatest) row.latest = finding;
    if (displaced && fits(room === 'routine' ? 'earlierRoutine' : 'earlier', sizeOf(displaced)))
      row.earlier.push(displaced);
  }

  private coarsen(): void {
    this.step *= 4;
    for (const row of [...this.byCase.values()].flatMap((rows) => [...rows.values()])) {
      const { cells } = row;
      row.cells = new Map();
      for (const cell of cells.values()) addCell(row.cells, this.step, cell);
      this.cellsLeft += cells.size - row.cells.size;
    }
  }
}
