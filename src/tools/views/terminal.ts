import { once } from 'node:events';
import { styleText } from 'node:util';
import type { Severity } from '../../engine/policy/vocabulary.js';
import { printable } from '../../engine/text/phrases.js';

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green';
export const SEVERITY_STYLE: Readonly<Record<Severity, Style>> = { error: 'red', warning: 'yellow', info: 'dim' };

/** Makes text safe for a terminal, and colours it there unless NO_COLOR is set. */
export function paint(text: string, style?: Style): string {
  const coloured = style && process.stdout.isTTY && process.stdout.hasColors();
  return coloured ? styleText(style, printable(text)) : printable(text);
}

/** Waits for a slow reader, so that a long run's output does not pile up in memory. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

/** For what is no part of a command's result. */
export const say = (text: string): void => console.error(printable(text));

/** One long name must not widen every row. */
const WIDEST_COLUMN = 64;

/** Rows under their headings, as lines. */
export function columns(
  rows: readonly (readonly string[])[],
  styleOf?: (row: number, column: number) => Style | undefined,
): string[] {
  const widths: number[] = [];
  const cells = rows.map((row) => row.map(printable));
  for (const row of cells)
    for (const [at, { length }] of row.entries())
      widths[at] = Math.max(widths[at] ?? 0, Math.min(length, WIDEST_COLUMN));
  const padded = (row: readonly string[]): string[] => row.map((cell, at) => cell.padEnd(widths[at] ?? 0));
  return cells.map((row, at) =>
    at === 0
      ? paint(padded(row).join('  ').trimEnd(), 'bold')
      : padded(row)
          .map((cell, column) => paint(cell, styleOf?.(at - 1, column)))
          .join('  ')
          .trimEnd(),
  );
}
