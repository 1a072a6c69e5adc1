import { expect, onTestFinished, test, vi } from 'vitest';
import { Progress } from '../../src/tools/views/progress.js';

test.each([
  [true, `\r\u001b[K[${'#'.repeat(15)}${'.'.repeat(15)}] 500 of 1000 done`],
  [false, '500 of 1000 done\n'],
])('work of a known size gets a bar only on a terminal: %s', (isTTY, drawn) => {
  const write = vi.fn();
  vi.useFakeTimers();
  const stderr = vi.spyOn(process, 'stderr', 'get').mockReturnValue({ isTTY, write });
  onTestFinished(() => {
    stderr.mockRestore();
    vi.useRealTimers();
  });
  const progress = new Progress([]);
  vi.advanceTimersByTime(5000);
  progress.step(500, 1000);
  expect(write.mock.calls).toEqual([[drawn]]);
});
