import { printable } from '../../engine/text/phrases.js';

const GAP = 2;
/** Below this a name says too little, and a column should go instead. */
const READABLE = 18;

/** A table cut down to a width. The `cut` columns get narrower, the widest first, and the `drop` ones go in turn. */
export function fitted(
  table: readonly (readonly string[])[],
  width: number,
  { cut, drop }: Record<'cut' | 'drop', readonly string[]>,
): string[][] {
  const rows = table.map((row) => row.map(printable));
  let kept = (rows[0] ?? []).map((name, at) => ({
    name,
    at,
    needs: rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  }));
  const total = (most: number): number =>
    kept.reduce((sum, { name, needs }) => sum + GAP + (cut.includes(name) ? Math.min(needs, most) : needs), -GAP);
  for (const name of drop) if (total(READABLE) > width) kept = kept.filter((column) => column.name !== name);
  let most = width;
  while (most > 1 && total(most) > width) most--;
  const shorten = (cell: string): string => (cell.length > most ? printableStart(cell, most - 1) : cell);
  return rows.map((row) => kept.map(({ name, at }) => (cut.includes(name) ? shorten : String)(row[at] ?? '')));
}

const printableStart = (cell: string, length: number): string => `${cell.slice(0, length).replace(/\p{Cs}$/u, '')}…`;
