import { watchFile } from 'node:fs';

const POLL_MS = 400;

/**
 * Calls `load` now, and again whenever the files have changed and then stood still, so that a file which is half
 * written is not read. It polls, since a ConfigMap or Secret volume swaps a symlink that change events miss.
 */
export function loadAndWatch(
  files: readonly string[],
  load: () => Promise<void>,
  onFailure: (error: unknown) => void,
): Promise<void> {
  let pending: NodeJS.Timeout | undefined;
  const reloadSoon = (): void => {
    clearTimeout(pending);
    pending = setTimeout(() => load().catch(onFailure), 1.5 * POLL_MS).unref();
  };
  for (const file of files) watchFile(file, { interval: POLL_MS, persistent: false }, reloadSoon);
  return load();
}
