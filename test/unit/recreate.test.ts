import { expect, test } from 'vitest';
import { replica, summary } from '../support/engine.js';
import { creationOf, deletionOf, edited, stored, WRITER } from '../support/objects.js';

const made = (spec, metadata = {}) => stored({ metadata, spec }, { manager: 'job' });
const shared = edited(
  made({ size: 1 }),
  (object) => {
    object.metadata.labels = { backup: 'daily' };
    object.spec.retention = { days: 7 };
  },
  { manager: 'backups' },
);
const declared = edited(
  made({ size: 1 }),
  ({ metadata }) =>
    Object.assign(metadata, {
      annotations: { 'patchguard.io/allow-deletion': 'true', 'patchguard.io/allow-removal': 'spec.a' },
    }),
  { manager: 'kubectl-annotate' },
);
const successor = made({ size: 2 }, { uid: 'uid-2', resourceVersion: undefined });

function remade(old, made, { user = WRITER, second = 1 } = {}) {
  const judge = replica('mode: enforce');
  judge(deletionOf(old));
  return judge(creationOf(made, { user }), 'validate', second);
}

test('what others had put on the old object is a warning, and never blocks', () => {
  const decision = remade(shared, successor);
  expect(summary(decision)).toEqual(['recreate warning shed spec.retention metadata.labels.backup']);
  expect(decision.findings[0]).toMatchObject({ owners: ['backups'], wouldDeny: false });
  expect(decision.denial).toBeUndefined();
});

test.each([
  ['an operator recreates its own immutable Job', made({ size: 1, image: 'a' }), successor, {}],
  [
    'the successor carries it all over',
    shared,
    made(shared.spec, { labels: shared.metadata.labels, uid: 'uid-2' }),
    {},
  ],
  ['a person had declared the deletion', declared, successor, {}],
  ['another user creates it', shared, successor, { user: 'other' }],
  ['more than a minute has passed', shared, successor, { second: 61 }],
])('there is none where %s', (_story, old, made, options) => {
  expect(remade(old, made, options).findings).toEqual([]);
});

test('a CREATE with no DELETE before it has no finding', () => {
  expect(replica()(creationOf(successor)).findings).toEqual([]);
});
