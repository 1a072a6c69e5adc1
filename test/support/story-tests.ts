import { expect, test } from 'vitest';
import { engine, patched, repairing, verdictOf, withObject } from './engine.js';
import { callsOf, VERDICTS, verdictsIn } from './story-verdicts.js';

const port = { 'f:spec': { 'f:port': {} } };

/** The writer of each repaired story, and all that its entry holds afterwards if it changes. Every other entry is as it was. */
const REPAIRS = [
  ["an applier empties a Machine's spec", 'gitops', undefined],
  ['a required reference goes, and only the mutating hook sees it', 'mesh', port],
  ['an old client sends the one field of spec that it knows', 'mesh', port],
  ["a controller drops another's subtree", 'mesh', port],
  ['a controller drops a subtree that two others share', 'mesh', port],
  ["a controller empties another's map", 'mesh', port],
  [
    "an owner drops its map with another's field inside",
    'installer',
    {
      'f:spec': {
        '.': {},
        'f:network': { '.': {}, 'f:dns': {}, 'f:vpc': {} },
        'f:port': {},
        'f:size': {},
        'f:tier': {},
        'f:zone': {},
      },
    },
  ],
  ['a controller drops all labels and finalizers', 'syncer', { 'f:data': { 'f:b': {} } }],
  ['a merge patch drops an injected container', 'tuner', { 'f:spec': { 'f:minReadySeconds': {} } }],
  ['the first writer of status replaces all atomic conditions', 'prober', { 'f:status': {} }],
  ['status goes on a kind with no status subresource', 'prober', { 'f:status': { 'f:probed': {} } }],
];

const entriesOf = ({ metadata }) => Object.fromEntries(metadata.managedFields.map((entry) => [entry.manager, entry]));

/** The tests that a recording must pass, be it the committed one or a fresh one. */
export function testStories(recording) {
  test.for(Object.entries(VERDICTS))('%s', ([story, verdicts]) => {
    expect(verdictsIn(recording(), story)).toEqual(verdicts);
  });

  test.for(REPAIRS)('repair gives ownership back exactly: %s', ([story, writer, fieldsV1]) => {
    const { review } = callsOf(recording(), story).findLast(({ stage }) => stage === 'mutate');
    const { oldObject, object } = review.request;
    const repaired = patched(review, engine(repairing(review))(review, 'mutate').patch);
    expect(entriesOf(repaired)).toEqual({
      ...entriesOf(oldObject),
      ...(fieldsV1 && { [writer]: { ...entriesOf(object)[writer], fieldsV1 } }),
    });
    expect(verdictOf(withObject(review, repaired))).toEqual([]);
  });
}
