import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 500;

async function fingerprint(files: readonly string[]): Promise<string> {
  const each = files.map((file) =>
    stat(file).then(
      ({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`,
      () => 'missing',
    ),
  );
  return (await Promise.all(each)).join();
}

/**
 * Calls `load` now, and again whenever the files have changed and then stood still, so that a file which is half
 * written is not read. It polls, since a ConfigMap or Secret volume swaps a symlink that change events miss.
 */
export async function loadAndWatch(
  files: readonly string[],
  load: () => Promise<void>,
  onFailure: (error: unknown) => void,
): Promise<void> {
  let loaded = await fingerprint(files);
  await load();
  const watch = async (): Promise<never> => {
    for (let previous = loaded; ; ) {
      await sleep(POLL_MS, undefined, { ref: false });
      const current = await fingerprint(files);
      if (current !== loaded && current === previous) {
        loaded = current;
        await load().catch(onFailure);
      }
      previous = current;
    }
  };
  if (files.length > 0) void watch();
}
