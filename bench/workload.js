import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { condition, edited, reviewOf, stored, withVersion, writeOf } from '../test/support/objects.js';
import { jsonLines } from '../test/support/processes.js';

const range = (length, make) => Array.from({ length }, (_, index) => make(index));

/** About the size and shape of a Cluster API Machine. */
export function machine(index) {
  const reference = (kind) => ({ apiGroup: 'infrastructure.cluster.x-k8s.io', kind, name: `lab-${index}` });
  return stored(
    {
      apiVersion: 'cluster.x-k8s.io/v1beta1',
      kind: 'Machine',
      metadata: {
        name: `lab-${index}`,
        uid: `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`,
        labels: Object.fromEntries(range(6, (label) => [`cluster.x-k8s.io/label-${label}`, `value-${label}`])),
        finalizers: ['machine.cluster.x-k8s.io'],
      },
      spec: {
        clusterName: 'lab',
        version: 'v1.34.0',
        bootstrap: { configRef: reference('Config') },
        infrastructureRef: reference('Server'),
        disk: { size: 80 },
      },
      status: {
        phase: 'Running',
        conditions: range(14, (type) => ({
          ...condition(`Condition${type}`),
          reason: 'Fine',
          message: '',
          observedGeneration: 1,
        })),
      },
    },
    { keyed: { conditions: 'type' } },
  );
}

/** Of every 50 writes, one conflicts and one loses a subtree. Most change two conditions. */
export function writeAt(object, turn, user = 'controller') {
  const options = { user, second: turn + 1 };
  if (turn % 50 === 17) return reviewOf(withVersion(object, 1_000_000), object, options);
  if (turn % 50 === 42)
    return writeOf(object, ({ spec }) => Object.assign(spec, { version: `v${turn}`, disk: undefined }), options);
  if (turn % 4 === 0)
    return writeOf(object, ({ metadata }) => Object.assign(metadata.labels, { turn: `${turn}` }), options);
  const update = ({ status: { conditions } }) => {
    for (const at of [turn % 14, (turn + 5) % 14])
      Object.assign(conditions[at], condition(conditions[at].type, 'False', turn), { message: `Waiting, try ${turn}` });
  };
  return reviewOf(object, edited(object, update, { ...options, manager: 'provider', subresource: 'status' }), {
    user,
    subresource: 'status',
  });
}

function generated() {
  const objects = range(37, machine);
  return range(1000, (turn) => {
    const review = writeAt(objects[turn % objects.length], turn);
    const lands = ![17, 42].includes(turn % 50);
    if (lands) objects[turn % objects.length] = withVersion(review.request.object, 11 + turn);
    return (turn % 50 === 17 ? ['mutate'] : ['mutate', 'validate']).map((stage) => ({ stage, review }));
  }).flat();
}

/** Returns the calls of pass N. Each pass is about new objects, or it would meet the history of the last. */
export function workload(recording) {
  const bytes = recording && readFileSync(recording);
  const calls = bytes ? jsonLines((recording.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString()) : generated();
  const texts = calls.map(({ stage, review }) => ({ stage, text: JSON.stringify(review) }));
  return (pass) =>
    texts.map(({ stage, text }) => ({
      stage,
      body: Buffer.from(
        text.replace(/(?<=[0-9a-f]{8}-)[0-9a-f]{4}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)/g, pass.toString(16).padStart(4, '0')),
      ),
    }));
}
