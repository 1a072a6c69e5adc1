import { toSeconds } from '../../engine/cases/case-phrases.js';
import { Counting } from '../../engine/cases/counting.js';
import { stringifyExact } from '../../engine/fields/json-text.js';
import type { StoredFinding } from '../../engine/findings/finding.js';
import { FINDING_SCHEMA } from '../../engine/findings/finding.js';
import { clip, listed, printable } from '../../engine/text/phrases.js';
import { columns, SEVERITY_STYLE } from './terminal.js';

interface Row extends Pick<StoredFinding, 'id' | 'severity' | 'action'> {
  readonly time: number;
  /** Given how many writes it stands for. */
  cells(writes: number): readonly string[];
}

const HEADINGS = ['ID', 'LAST SEEN', 'SEVERITY', 'RULE', 'ACTION', 'COUNT', 'OBJECT', 'WRITER', 'PATHS'];

/** JSON's own quoting leaves C1 controls and direction marks raw. */
function jsonLine({ exact: _private, earlier: _alike, repeats: _summed, ...finding }: StoredFinding): Row['cells'] {
  return (writes) => [
    printable(stringifyExact({ schema: FINDING_SCHEMA, ...finding, ...(writes > (finding.count ?? 1) && { writes }) })),
  ];
}

function cellsOf({ id, time, severity, rule, action, object, user, ...lost }: StoredFinding): Row['cells'] {
  const target = [object.kind, object.namespace, object.name].filter(Boolean).join('/');
  const paths = listed(lost.paths, 80, lost.paths.length + (lost.omittedPaths ?? 0));
  const outcome = action !== 'logged' && lost.landed ? `${action}, after ${lost.landed} landed` : action;
  return (writes) =>
    [id, toSeconds(time), severity, rule, outcome, String(writes), target, user, paths].map((cell) =>
      clip(printable(cell), 400),
    );
}

/** Findings one to a line, the oldest first. Of those with one id the first stays, unless a denial follows it. */
export class FindingsList {
  private readonly output: 'table' | 'jsonl';
  private readonly counting = new Counting();
  private readonly rows = new Map<string, Row>();

  constructor(output: 'table' | 'jsonl') {
    this.output = output;
  }

  get size(): number {
    return this.rows.size;
  }

  add(finding: StoredFinding): void {
    const { id, severity, action, time } = finding;
    const known = this.rows.get(id);
    this.counting.add(finding);
    if (known && (known.action === 'denied' || action !== 'denied')) return;
    const cells = this.output === 'jsonl' ? jsonLine(finding) : cellsOf(finding);
    this.rows.set(id, { id, severity, action, time: Date.parse(time), cells });
  }

  *lines(): Generator<string> {
    const rows = [...this.rows.values()].sort((a, b) => a.time - b.time);
    const cells = rows.map((row) => row.cells(this.counting.writesOf(row.id)));
    if (this.output === 'jsonl' || rows.length === 0) return yield* cells.flat();
    yield* columns([HEADINGS, ...cells], (row, column) =>
      HEADINGS[column] === 'SEVERITY' ? SEVERITY_STYLE[rows[row]?.severity ?? 'info'] : undefined,
    );
  }
}
