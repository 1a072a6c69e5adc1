import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.js',
    setupFiles: 'test/support/clean-up.js',
    maxWorkers: 3, // each has a control plane, and waits about half of its time
    isolate: false, // to load the source anew for each file would take a tenth of the run
    testTimeout: 60_000,
    hookTimeout: 120_000,
    chaiConfig: { truncateThreshold: 400 },
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 100 } },
  },
});
