// Plays the tests' stories on a real API server, and keeps the reviews for the tests that run none.
import { cleanUp } from '../test/support/processes.js';
import { RECORDING, recordStories, writeRecording } from '../test/support/recorder.js';
import { findKubernetes, HOW_TO_GET_KUBERNETES } from '../test/support/tools.js';

const kubernetes = findKubernetes();
if (!kubernetes) throw new Error(`To record, ${HOW_TO_GET_KUBERNETES}.`);
const calls = await recordStories(kubernetes).finally(cleanUp);
writeRecording(calls);
console.log(`Wrote ${calls.length} reviews to ${RECORDING}`);
