import { engine, START, summary } from './engine.js';

/** What the default policy finds in each story of stories.js. */
export const VERDICTS = {
  'a write announces its removal': [],
  'an announcement is left from an earlier write': ['spec-clobber error collateral spec.network'],
  'a finalizer goes during deletion': [],
  "a candidate releases another's Lease": [],

  'a Service stops being a load balancer': [],

  "a Machine's own creator drops its bootstrap": ['spec-clobber error protected spec.bootstrap'],
  "an applier empties a Machine's spec": ['spec-clobber error protected spec.providerID'],
  'a required reference goes, and only the mutating hook sees it': ['spec-clobber error protected spec.identityRef'],

  'an old client sends the one field of spec that it knows': [
    'spec-clobber error collapse spec.network spec.size spec.tier spec.zone',
  ],
  'a provider wipes its own status': ['status-drop error collapse status.address status.hardware status.image'],
  'a provider starts its status over for a new generation': [
    'status-drop warning collapse status.address status.hardware status.image',
  ],
  "a named writer wipes another's data": ['spec-clobber error collapse data.host data.port'],

  'a typed client leaves out zero values': [],

  'a person edits a subtree away': ['spec-clobber info hand-over spec.network'],
  "a person's patch repeats a list item in part": ['spec-clobber warning hand-over spec.parts[name=web].limits'],
  'a Deployment switches its strategy': [],
  'a controller adopts an object from a plain owner': [
    'metadata-clobber info new-controller metadata.ownerReferences[uid=pool]',
  ],
  'a controller consumes one annotation': ['metadata-clobber info consumed metadata.annotations.restart'],
  "a keyed condition loses another's message": [],

  'an object with no managedFields loses a subtree and a scalar': [
    'spec-clobber error untracked spec.network',
    'spec-clobber warning untracked spec.zone',
  ],

  'an owner drops its subtree': [],
  'a co-owner drops a subtree that it shares': [],
  'an owner drops the fields of a map that another made': [],
  'one binary swaps its finalizers': ['metadata-clobber warning own metadata.finalizers["example.com/dns"]'],
  'a subtree goes under the shared name manager': ['spec-clobber warning own spec.network'],
  'an applier prunes one subtree': [],
  'an applier prunes most of its spec': ['spec-clobber warning collapse spec.network spec.tier spec.zone'],

  'a stranger removes a subtree and sets nothing': ['spec-clobber warning bare-removal spec.network'],
  'a stranger removes a scalar and sets nothing': ['spec-clobber info bare-removal spec.zone'],
  'an owner that named itself before removes a subtree and sets nothing': [],
  'an unknown writer removes status and sets nothing': ['status-drop info bare-removal status.hardware'],
  "a named writer removes another's status and sets nothing": ['status-drop warning bare-removal status.hardware'],

  'a write drops a subtree and managedFields with it': ['spec-clobber warning doubtful/unnamed spec.network'],
  'a subtree that Velero restored goes': ['spec-clobber warning doubtful/stand-in spec.network'],
  "a key goes from a Service's atomic selector": ['spec-clobber warning doubtful/atomic spec.selector.track'],
  'one of three atomic conditions goes': ['status-drop warning doubtful/one-thing status.conditions[type=Retrying]'],
  'an atomic list of named items shrinks to one': [
    'spec-clobber warning atomic-item spec.users[name=ana] spec.users[name=bo] spec.users[name=cy]',
  ],
  'a subtree becomes a scalar': ['spec-clobber warning doubtful/replaced-whole spec.network'],
  'a flag goes': ['spec-clobber warning doubtful/flag spec.paused'],
  'a nested field gives way to one sibling': ['spec-clobber warning doubtful/gives-way spec.network.dns'],
  'every owner reference goes': ['metadata-clobber warning doubtful/released metadata.ownerReferences[uid=pool]'],
  "a renamed provider changes its old name's status and drops a scalar": ['status-drop info handed-on status.address'],
  'a person replaces the object': ['spec-clobber warning doubtful/replace spec.network'],
  'a client-side apply drops a subtree': ['spec-clobber warning pruned spec.network'],
  'Helm empties a value': ['spec-clobber warning pruned spec.zone'],

  "a controller drops another's subtree": ['spec-clobber error collateral spec.network'],
  'a controller drops a subtree that two others share': ['spec-clobber error collateral spec.network'],
  "a controller empties another's map": ['spec-clobber error collateral spec.network.dns spec.network.vpc'],
  "an owner drops its map with another's field inside": ['spec-clobber warning doubtful/author spec.network'],
  "an applier prunes its item with another's field inside": ['spec-clobber warning pruned spec.parts[name=cache]'],
  'a controller drops all labels and finalizers': [
    'metadata-clobber error collateral metadata.finalizers["example.com/dns"]',
    'metadata-clobber warning doubtful/one-thing metadata.labels.team',
  ],
  'a merge patch drops an injected container': [
    'spec-clobber warning doubtful/one-thing spec.template.spec.containers[name=proxy]',
  ],
  'the first writer of status replaces all atomic conditions': [
    'status-drop error collateral status.conditions[type=Ready] status.conditions[type=Synced]',
  ],
  'status goes on a kind with no status subresource': ['status-drop error collateral status.hardware'],
  'a subtree goes during deletion': ['spec-clobber warning collateral spec.network'],

  'an autoscaler scales to zero': [],
};

export const callsOf = (calls, story) => calls.filter((call) => call.story === story);

/** What one new replica finds in a story's calls. A finding that both hooks make counts once. */
export function verdictsIn(calls, story) {
  const told = callsOf(calls, story);
  if (told.length === 0) throw new Error(`no review of "${story}" was recorded; run \`npm run record\``);
  const judge = engine();
  return [
    ...new Set(told.flatMap(({ review, stage, at }) => summary(judge(review, stage, (Date.parse(at) - START) / 1000)))),
  ];
}
