import { expect, test } from 'vitest';
import { readRecording } from '../support/recorder.js';
import { STORIES } from '../support/stories.js';
import { testStories } from '../support/story-tests.js';
import { VERDICTS } from '../support/story-verdicts.js';

const calls = readRecording();

test('each story is recorded and has its verdicts', () => {
  expect([...new Set(calls.map(({ story }) => story))]).toEqual(Object.keys(STORIES));
  expect(Object.keys(VERDICTS)).toEqual(Object.keys(STORIES));
});

testStories(() => calls);
