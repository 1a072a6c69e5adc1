import { setFlagsFromString } from 'node:v8';

/** On a large machine V8 lets garbage grow to several times the live data. Where that is large, collecting is better. */
export function keepHeapSmall(garbagePercent = 20): void {
  setFlagsFromString(`--heap-growing-percent=${garbagePercent}`);
}
