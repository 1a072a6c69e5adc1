import { once } from 'node:events';
import { styleText } from 'node:util';
import type { Severity } from '../policy/vocabulary.js';
import { printable } from '../text/phrases.js';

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
