import { counted } from '../../engine/text/phrases.js';
import { paint, print, type Style } from '../views/terminal.js';
import type { Check } from './outcome.js';

const STYLES: Readonly<Record<Check['status'], Style>> = {
  ok: 'green',
  note: 'dim',
  failed: 'red',
  unknown: 'yellow',
};
const MARGIN = 9;

/** Returns the exit code. As in `replay`, a run that could not judge everything never exits 0. */
export async function printChecks(checks: AsyncIterable<Check>): Promise<number> {
  const counts = { ok: 0, note: 0, failed: 0, unknown: 0 };
  for await (const { status, name, text, fixes } of checks) {
    counts[status]++;
    await print(paint(status.padEnd(MARGIN), STYLES[status]) + paint(`${name}: ${text}`));
    for (const fix of fixes) await print(' '.repeat(MARGIN + 2) + paint(fix));
  }
  await print(`\n${counts.ok} ok, ${counted(counts.note, 'note')}, ${counts.failed} failed, ${counts.unknown} unknown`);
  if (counts.failed > 0) return 1;
  return counts.unknown > 0 ? 2 : 0;
}
