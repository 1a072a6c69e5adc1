import { beforeAll, describe, inject } from 'vitest';
import { recordStories } from '../support/recorder.js';
import { testStories } from '../support/story-tests.js';

const { kubernetes } = inject('tools');

describe.skipIf(!kubernetes)('the stories, recorded afresh on a real API server', () => {
  let calls;
  beforeAll(async () => {
    calls = await recordStories(kubernetes);
  });

  testStories(() => calls);
});
