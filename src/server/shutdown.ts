import { setTimeout as sleep } from 'node:timers/promises';
import type { AdmissionServer } from './admission-server.js';

// With the chart's delay of 10 s, these fit in a Pod's 30 s of grace.
const LAST_ANSWERS_MS = 3000;
const FLUSH_MS = 5000;

export function nextSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
}

/**
 * Endpoints take a moment to leave every node, so the server turns unready and goes on answering for `delaySeconds`.
 * No stalled client or output can hold up what follows.
 */
export async function shutDown(
  server: AdmissionServer,
  delaySeconds: number,
  flush: () => Promise<void>,
): Promise<void> {
  server.draining = true;
  await sleep(delaySeconds * 1000);
  await Promise.race([server.app.close(), sleep(LAST_ANSWERS_MS)]);
  await Promise.race([flush(), sleep(FLUSH_MS)]);
}
