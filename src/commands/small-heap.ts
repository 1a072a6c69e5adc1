import { setFlagsFromString } from 'node:v8';

/** On a large machine V8 lets garbage grow to several times the live data. A long read is better off collecting. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=20');
}
