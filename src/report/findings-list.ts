import { stringifyExact } from '../fields/json-text.js';
import { FINDING_SCHEMA } from '../findings/finding.js';
import type { StoredFinding } from '../input/findings-file.js';
import { clip, listed, printable } from '../text/phrases.js';
import { columns, SEVERITY_STYLE } from './terminal.js';

interface Row extends Pick<StoredFinding, 'severity' | 'action'> {
  readonly time: number;
  readonly cells: readonly string[];
}

const HEADINGS = ['ID', 'LAST SEEN', 'SEVERITY', 'RULE', 'ACTION', 'COUNT', 'OBJECT', 'WRITER', 'PATHS'];

/** JSON's own quoting leaves C1 controls and direction marks raw. */
const jsonLine = (finding: StoredFinding): string =>
  printable(stringifyExact({ schema: FINDING_SCHEMA, ...finding, exact: undefined, earlier: undefined }));

function cellsOf({ id, time, severity, rule, action, writes = 1, object, user, ...lost }: StoredFinding): string[] {
  const seen = new Date(time).toISOString().replace(/\.\d+/, '');
  const target = [object.kind, object.namespace, object.name].filter(Boolean).join('/');
  const paths = listed(lost.paths, 80, lost.paths.length + (lost.omittedPaths ?? 0));
  return [id, seen, severity, rule, action, String(writes), target, user, paths].map((cell) =>
    clip(printable(cell), 400),
  );
}

/** Findings one to a line, the oldest first. Of those with one id the first stays, unless a denial follows it. */
export class FindingsList {
  private readonly output: 'table' | 'jsonl';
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
    if (known && (known.action === 'denied' || action !== 'denied')) return;
    const cells = this.output === 'jsonl' ? [jsonLine(finding)] : cellsOf(finding);
    this.rows.set(id, { severity, action, time: Date.parse(time), cells });
  }

  *lines(): Generator<string> {
    const rows = [...this.rows.values()].sort((a, b) => a.time - b.time);
    if (this.output === 'jsonl' || rows.length === 0) return yield* rows.flatMap(({ cells }) => cells);
    yield* columns([HEADINGS, ...rows.map(({ cells }) => cells)], (row, column) =>
      HEADINGS[column] === 'SEVERITY' ? SEVERITY_STYLE[rows[row]?.severity ?? 'info'] : undefined,
    );
  }
}
