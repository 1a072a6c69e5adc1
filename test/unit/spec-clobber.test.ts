import { describe, expect, test } from 'vitest';
import { engine, summary, verdictOf } from '../support/engine.js';
import { clobber, edited, reviewOf, stored, timeAt, WRITER, writeOf } from '../support/objects.js';

const spec = { size: 1, zone: 'a', tier: 'b', network: { vpc: 'main', dns: 'internal' } };
const status = { phase: 'Up' };
const widget = stored({ spec });
const resizing = (change) => (object) => {
  object.spec.size = 2;
  change(object);
};
const dropNetwork = ({ spec }) => delete spec.network;
const resizeAndDrop = resizing(dropNetwork);

test('the message names the writer, the loss, its owner and the fix', () => {
  const { denial, findings } = engine('mode: enforce')(clobber());
  expect(denial).toBe(
    `spec-clobber: ${WRITER} removes spec.network (set by creator) while setting spec.size. Patch the fields that you ` +
      'own, not their parent, and keep the fields that your types do not know. If this is meant, list the paths in ' +
      `the annotation patchguard.io/allow-removal. To allow it: patchguard allow ${findings[0].id}`,
  );
});

describe('declared', () => {
  const annotations = { 'patchguard.io/allow-removal': 'spec.other, spec.network' };

  test('by the write that adds the annotation', () => {
    expect(
      verdictOf(
        writeOf(
          widget,
          resizing((object) => dropNetwork(object) && Object.assign(object.metadata, { annotations })),
        ),
      ),
    ).toEqual([]);
  });

  test('not by an annotation left from earlier', () => {
    expect(verdictOf(clobber({ annotations }))).toEqual(['spec-clobber error collateral spec.network']);
  });

  test("by the topology controller's marker, in a dry run only", () => {
    const marked = { annotations: { 'topology.cluster.x-k8s.io/dry-run': '' } };
    expect(verdictOf(clobber(marked, { dryRun: true }))).toEqual([]);
    expect(verdictOf(clobber(marked))).toHaveLength(1);
  });
});

describe('protected', () => {
  const byOwner = (path, change) =>
    verdictOf(writeOf(widget, change, { manager: 'creator' }), `protect: [{ paths: [${path}] }]`);

  test('even from its owner, and when its parent goes', () => {
    expect(byOwner('spec.network', resizeAndDrop)).toEqual(['spec-clobber error protected spec.network']);
    expect(byOwner('spec.network.vpc', resizeAndDrop)).toEqual(['spec-clobber error protected spec.network']);
  });

  test('when it turns all zero, but not when a part of it goes', () => {
    expect(byOwner('spec.network', ({ spec }) => Object.assign(spec.network, { vpc: '', dns: '' }))).toEqual([
      'spec-clobber error protected spec.network',
    ]);
    expect(
      byOwner(
        'spec.network',
        resizing(({ spec }) => delete spec.network.dns),
      ),
    ).toEqual([]);
  });
});

describe('collapse', () => {
  const replaceSpec = (fields) => (object) => Object.assign(object, { spec: fields });

  test("of the writer's own spec is an error, and a warning where it applies or is the only manager", () => {
    const paths = 'spec.zone spec.tier spec.network';
    const collapses = (object) => verdictOf(writeOf(object, replaceSpec({ size: 2 }), { manager: 'creator' }));
    expect(collapses(stored({ spec, status }))).toEqual([`spec-clobber error collapse ${paths}`]);
    expect(collapses(widget)).toEqual([`spec-clobber warning collapse ${paths}`]);
    const applier = { manager: 'creator', operation: 'Apply', named: true };
    expect(verdictOf(writeOf(stored({ spec }, applier), replaceSpec({ size: 2 }), applier))).toEqual([
      `spec-clobber warning collapse ${paths}`,
    ]);
  });

  test('is not a union that switches, with or without a discriminator', () => {
    const switches = (from, to) => verdictOf(writeOf(stored({ spec: from }), replaceSpec(to), { manager: 'creator' }));
    expect(switches({ type: 'Git', url: 'u', ref: 'r', path: 'p' }, { type: 'Bucket', bucket: 'b' })).toEqual([]);
    expect(switches({ git: { url: 'u', ref: 'r' } }, { bucket: { name: 'b' } })).toEqual([]);
  });

  test('is seen behind the empty structs that a typed client leaves, and is not excused by an instanceType', () => {
    const byOwner = (from, to) =>
      verdictOf(writeOf(stored({ spec: from, status }), replaceSpec(to), { manager: 'creator' }));
    expect(byOwner(spec, { network: {} })).toEqual([
      'spec-clobber error collapse spec.size spec.zone spec.tier spec.network.vpc spec.network.dns',
    ]);
    expect(byOwner({ ...spec, instanceType: 'small' }, { instanceType: 'large' })).toEqual([
      'spec-clobber error collapse spec.size spec.zone spec.tier spec.network',
    ]);
    expect(byOwner({ authType: 'S3', s3Ref: 'a', s3Region: 'b', s3Path: 'c' }, { authType: 'None' })).toEqual([
      'spec-clobber warning collapse spec.s3Ref spec.s3Region spec.s3Path',
    ]);
  });

  test('of data is an error only where the writer is known to be another', () => {
    const map = stored({ apiVersion: 'v1', kind: 'ConfigMap', data: { a: '1', b: '' } });
    const wipe = (options) => verdictOf(writeOf(map, (object) => delete object.data, options));
    expect(wipe({ manager: 'other', named: true })).toEqual(['spec-clobber error collapse data.a data.b']);
    expect(wipe({ manager: 'creator', named: true })).toEqual([]);
    expect(wipe({})).toEqual(['spec-clobber warning bare-removal data.a data.b']);
  });
});

describe('ownership', () => {
  test("is judged leaf by leaf: one field of another's makes the subtree theirs", () => {
    const shared = edited(widget, ({ spec }) => Object.assign(spec.network, { mtu: 9000 }), { manager: 'tuner' });
    const { findings } = engine()(writeOf(shared, resizeAndDrop, { manager: 'creator' }));
    expect(findings).toMatchObject([
      { doubt: 'author', paths: ['spec.network'], owners: ['tuner'], manager: 'creator' },
    ]);
  });

  test('that the writer shares counts as its own', () => {
    const applier = { manager: 'mesh', operation: 'Apply' };
    const sharing = (network) => edited(widget, (manifest) => Object.assign(manifest, { spec: { network } }), applier);
    const drops = (network) => verdictOf(writeOf(sharing(network), resizeAndDrop, { manager: 'mesh' }));
    expect(drops(spec.network)).toEqual([]);
    expect(drops({ vpc: 'main' })).toEqual(['spec-clobber error collateral spec.network']);
  });

  test('reads a lone "." as the API server reads it, as {}', () => {
    const atomic = ['network'];
    const before = stored({ spec }, { atomic });
    before.metadata.managedFields[0].fieldsV1['f:spec']['f:network'] = { '.': {} };
    const write = writeOf(
      before,
      resizing(({ spec }) => delete spec.network.dns),
      { atomic },
    );
    expect(verdictOf(write)).toEqual(['spec-clobber warning doubtful/atomic spec.network.dns']);
  });

  test('takes all kubectl commands for one manager', () => {
    const created = stored({ spec }, { manager: 'kubectl-create' });
    expect(verdictOf(writeOf(created, resizeAndDrop, { manager: 'kubectl-replace', named: true }))).toEqual([]);
  });

  test('names the writer, not the owner of a value that an earlier webhook changed', () => {
    const tuned = edited(widget, ({ spec }) => Object.assign(spec, { mtu: 1500 }), { manager: 'tuner', second: 9 });
    const write = writeOf(tuned, resizeAndDrop, { manager: 'creator' });
    write.request.object.spec.mtu = 9000;
    expect(verdictOf(write)).toEqual([]);
  });

  test('without managedFields makes a subtree an error and a scalar a warning', () => {
    const plain = (fields) => ({ ...widget, metadata: { name: 'lab' }, spec: fields });
    expect(verdictOf(reviewOf(plain(spec), plain({ size: 1, tier: 'b' })))).toEqual([
      'spec-clobber error untracked spec.network',
      'spec-clobber warning untracked spec.zone',
    ]);
  });
});

describe('a bare removal', () => {
  test('of a subtree is a warning, until the user is known to be its owner', () => {
    const review = engine();
    expect(summary(review(writeOf(widget, dropNetwork)))).toEqual(['spec-clobber warning bare-removal spec.network']);
    review(
      writeOf(
        widget,
        resizing(() => {}),
        { manager: 'creator' },
      ),
    );
    expect(summary(review(writeOf(widget, dropNetwork)))).toEqual([]);
  });

  test('of a scalar is only noted', () =>
    expect(verdictOf(writeOf(widget, ({ spec }) => delete spec.zone))).toEqual([
      'spec-clobber info bare-removal spec.zone',
    ]));
});

describe("another's value, lost while the write sets something,", () => {
  const loses = (fields, change, options = {}) =>
    verdictOf(
      writeOf(
        stored({ spec: { ...spec, ...fields } }, { ...options, manager: options.owner }),
        resizing(({ spec }) => change(spec)),
        options,
      ),
    );

  test.each([false, 0, '', {}, [], { host: '', port: 0 }])('is no loss where it was %j', (zero) => {
    expect(loses({ extra: zero }, (spec) => delete spec.extra)).toEqual([]);
  });

  test('is an error where it is emptied, or a flag goes along with more', () => {
    expect(loses({}, (spec) => Object.assign(spec, { zone: '' }))).toEqual(['spec-clobber error collateral spec.zone']);
    expect(loses({ paused: true }, (spec) => delete spec.paused && delete spec.network)).toEqual([
      'spec-clobber error collateral spec.network spec.paused',
    ]);
  });

  test('is only noted for kubectl patch, unless the patch rewrites its list', () => {
    const parts = [{ name: 'a', image: 'i', env: { x: '1' } }, { name: 'b' }];
    const patches = (left) =>
      loses({ parts }, (spec) => Object.assign(spec, { parts: left }), { manager: 'kubectl-patch', named: true });
    expect(patches([parts[0]])).toEqual(['spec-clobber info hand-over spec.parts[name=b]']);
    expect(patches([parts[0], { name: 'c' }, { name: 'd' }])).toEqual([
      'spec-clobber warning hand-over spec.parts[name=b]',
    ]);
    expect(patches([{ name: 'a', image: 'j' }, parts[1]])).toEqual([
      'spec-clobber warning hand-over spec.parts[name=a].env',
    ]);
  });

  test('is a warning during teardown', () => {
    const warned = ['spec-clobber warning collateral spec.network'];
    expect(verdictOf(clobber({ deletionTimestamp: timeAt(0) }))).toEqual(warned);
    expect(verdictOf(clobber({ annotations: { 'clusterctl.cluster.x-k8s.io/delete-for-move': '' } }))).toEqual(warned);
  });

  test('is found under keys that objects inherit', () => {
    const fields = JSON.parse('{"constructor": {"a": 1}, "__proto__": {"b": 2}}');
    expect(loses(fields, (spec) => delete spec.constructor && Reflect.deleteProperty(spec, '__proto__'))).toEqual([
      'spec-clobber error collateral spec.constructor spec.__proto__',
    ]);
  });
});

test('a keyed list that is only reordered loses nothing', () => {
  const listed = stored({
    spec: {
      size: 1,
      parts: [
        { name: 'a', x: 1 },
        { name: 'b', y: 2 },
      ],
    },
  });
  expect(
    verdictOf(
      writeOf(
        listed,
        resizing(({ spec }) => spec.parts.reverse()),
      ),
    ),
  ).toEqual([]);
});

test.each([
  [
    'a scheduling gate',
    { apiVersion: 'v1', kind: 'Pod', spec: { schedulingGates: [{ name: 'queue' }] } },
    { nodeSelector: { pool: 'a' } },
  ],
  [
    'a Lease',
    { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', spec: { holderIdentity: 'a' } },
    { holderIdentity: '', leaseDurationSeconds: 1 },
  ],
])('another may release %s', (_name, fields, after) => {
  expect(verdictOf(writeOf(stored(fields), (object) => Object.assign(object, { spec: after })))).toEqual([]);
});
