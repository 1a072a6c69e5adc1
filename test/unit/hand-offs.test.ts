// Healthy writes that look like losses, each beside the loss that it must not excuse.
import { describe, expect, test } from 'vitest';
import { engine, repairing, summary, verdictOf } from '../support/engine.js';
import { condition, edited, stored, writeOf } from '../support/objects.js';

const account = (name) => `system:serviceaccount:controllers:${name}`;
const as = (manager, more?) => ({ manager, user: account(manager), ...more });
const spec = { size: 1, zone: 'a', tier: 'b', backup: { every: 'day' }, keepDays: 90 };
const dropBackup = ({ spec }) => delete spec.backup;
const resizeAnd = (change) => (object) => {
  object.spec.size = 2;
  change(object);
};
const doubtOf = (review) => engine()(review).findings.map(({ severity, doubt }) => doubt ?? severity);

describe('a deploy tool', () => {
  const helmPrunes = (owner, options?) =>
    verdictOf(
      writeOf(stored({ spec }, { manager: owner, ...options }), resizeAnd(dropBackup), as('helm', { named: true })),
    );

  test.each([['kubectl-create'], ['kubectl-client-side-apply'], ['fleetagent', { operation: 'Apply' }]])(
    'adopts from %s with a note',
    (owner, options?) => expect(helmPrunes(owner, options)).toEqual(['spec-clobber info pruned spec.backup']),
  );

  test("gets a warning for a controller's, a person's or another applier's addition", () => {
    for (const owner of ['operator', 'kubectl-edit'])
      expect(helmPrunes(owner)).toEqual(['spec-clobber warning pruned spec.backup']);
    expect(helmPrunes('aggregator', { operation: 'Apply' })).toEqual(['spec-clobber warning pruned spec.backup']);
  });

  test('has its note recorded with the values, and never blocked', () => {
    const review = writeOf(stored({ spec }, { manager: 'kubectl-create' }), dropBackup, as('helm', { named: true }));
    expect(engine('{ mode: enforce, blockAt: warning }')(review)).toMatchObject({
      denial: undefined,
      warnings: [],
      findings: [{ severity: 'info', wouldDeny: false, masked: [{ path: 'spec.backup' }] }],
    });
  });
});

describe('what a deploy tool set', () => {
  const dropsFrom = (owner, change, writer = as('operator'), fields = {}) =>
    verdictOf(
      writeOf(visitedBy('operator', stored({ spec: { ...spec, ...fields } }, { manager: owner })), change, writer),
    );
  const visitedBy = (manager, object) => edited(object, ({ spec }) => Object.assign(spec, { port: 1 }), { manager });
  const NOTED = ['spec-clobber info bare-removal spec.keepDays'];
  const dropScalar = ({ spec }) => delete spec.keepDays;

  test('may not go, even in a write that sets nothing', () => {
    for (const owner of ['kustomize-controller', 'helm', 'fleetagent']) {
      expect(dropsFrom(owner, dropScalar)).toEqual(['spec-clobber error deployed spec.keepDays']);
    }
  });

  test('may go where the tool is kubectl, the writer is a person or kin, or it is a flag', () => {
    expect(dropsFrom('kubectl-client-side-apply', dropScalar)).toEqual(NOTED);
    expect(dropsFrom('helm', dropScalar, { user: 'someone@example.com' })).toEqual(NOTED);
    expect(
      dropsFrom('argocd-controller', (object) => dropScalar(object) && dropBackup(object), as('argocd-server')),
    ).toEqual(['spec-clobber info bare-removal spec.backup spec.keepDays']);
    expect(dropsFrom('helm', ({ spec }) => delete spec.paused, as('operator'), { paused: true })).toEqual([
      'spec-clobber info bare-removal spec.paused',
    ]);
  });

  test('may go in a write that names nobody, from a user with no entry that could be its own', () => {
    expect(dropsFrom('HashiCorp', dropScalar, as('tofu'))).toEqual(NOTED);
    const shared = visitedBy('manager', stored({ spec }, { manager: 'helm' }));
    expect(verdictOf(writeOf(shared, dropScalar, as('any')))).toEqual(['spec-clobber error deployed spec.keepDays']);
  });
});

describe('kin', () => {
  const keyed = { conditions: 'type' };
  const conditions = ['Ready', 'Issuing', 'Approved'].map((type) => condition(type));
  const ends = (count, owner, writer) =>
    verdictOf(
      writeOf(
        stored({ spec, status: { conditions } }, { statusManager: owner, keyed }),
        ({ status }) => Object.assign(status, { revision: 1, conditions: conditions.slice(0, -count) }),
        as(writer, { subresource: 'status' }),
      ),
    ).map((verdict) => verdict.split(' ', 3).join(' '));

  test('may end one condition, with a warning for more or for a stranger, who may not end all', () => {
    expect(ends(1, 'certs-trigger', 'certs-issuer')).toEqual(['status-drop info handed-on']);
    expect(ends(1, 'certs-trigger', 'prober')).toEqual(['status-drop warning doubtful/one-thing']);
    expect(ends(3, 'certs-trigger', 'certs-issuer')).toEqual(['status-drop warning doubtful/kin']);
    expect(ends(3, 'certs-trigger', 'prober')).toEqual(['status-drop error collateral']);
  });

  test('is never a shared name', () =>
    expect(ends(1, 'manager', 'manager-two')).toEqual(['status-drop warning doubtful/one-thing']));

  test('may take a whole top-level request, and a finalizer only with a warning', () => {
    const app = stored(
      { metadata: { finalizers: ['a/b'] }, spec, operation: { sync: { to: 'v2' }, retry: { limit: 3 } } },
      { manager: 'cd-server' },
    );
    const takes = (change) => verdictOf(writeOf(app, resizeAnd(change), as('cd-controller')));
    expect(takes((object) => delete object.operation)).toEqual([
      'spec-clobber info handed-on operation.sync operation.retry',
    ]);
    expect(takes(({ metadata }) => delete metadata.finalizers)).toEqual([
      'metadata-clobber warning doubtful/kin metadata.finalizers["a/b"]',
    ]);
  });
});

describe('authors and guests', () => {
  const visited = (author, guest, fields) =>
    edited(stored({ spec }, { manager: author }), (object) => Object.assign(object.spec, fields), { manager: guest });
  const dropExtras = resizeAnd(({ spec }) => delete spec.one && delete spec.two);

  test("the author may undo a guest's additions, unless its name is shared", () => {
    expect(doubtOf(writeOf(visited('maker', 'guest', { one: 1, two: 2 }), dropExtras, as('maker')))).toEqual([
      'author',
    ]);
    expect(doubtOf(writeOf(visited('manager', 'guest', { one: 1, two: 2 }), dropExtras, as('manager')))).toEqual([
      'error',
    ]);
  });
});

describe('what is not lost', () => {
  const becomes = (from, to, keyed?, kind = {}) =>
    writeOf(stored({ ...kind, spec: { ...spec, ...from } }, { keyed }), (object) =>
      Object.assign(object, { spec: { ...spec, ...to } }),
    );

  test('a subtree that moves, unlike one that gives way to another', () => {
    expect(
      verdictOf(becomes({ host: { disk: 40, cloud: 'a' } }, { machine: { config: { cloud: 'a', disk: 40 } } })),
    ).toEqual([]);
    expect(verdictOf(becomes({ host: { disk: 40, cloud: 'a' } }, { machine: { disk: 10 } }))).toEqual([
      'spec-clobber error collateral spec.host',
    ]);
  });

  test('an item that moves to another list; with a warning if it changes; not one that only shares its name', () => {
    const [main, proxy] = [
      { name: 'main', image: 'm' },
      { name: 'proxy', image: 'p' },
    ];
    const moves = (item) => verdictOf(becomes({ parts: [main, proxy] }, { parts: [main], early: [item] }));
    expect(moves(proxy)).toEqual([]);
    expect(moves({ ...proxy, restart: 'Always' })).toEqual(['spec-clobber warning moved spec.parts[name=proxy]']);
    expect(moves({ name: 'proxy', path: '/p' })).toEqual([
      'spec-clobber warning doubtful/one-thing spec.parts[name=proxy]',
    ]);
  });

  test("an owner's item, or one whose namesake in another list only changes its key, does not move", () => {
    const keyed = { api: ['name', 'value'], scheduler: ['name', 'value'] };
    const [kept, level] = [{ name: 'kept', value: 'x' }, (value) => ({ name: 'v', value })];
    const before = stored({ spec: { api: [kept, level('2')], scheduler: [level('1')] } }, { keyed });
    const drops = (scheduler, manager) =>
      verdictOf(
        writeOf(before, ({ spec }) => Object.assign(spec, { api: [kept], scheduler }), { manager, named: true }),
      );
    expect([drops([level('3')], 'creator'), drops([level('1'), level('3')], 'creator')]).toEqual([[], []]);
    expect(drops([level('2')], 'guest')).toEqual(['spec-clobber warning doubtful/one-thing spec.api[name=v][value=*]']);
  });

  test('items whose names live on under other keys', () => {
    const ports = (names, first) => [...names].map((name, at) => ({ name, port: first + at }));
    const renumbers = (names) =>
      verdictOf(becomes({ ports: ports('ab', 80) }, { ports: ports(names, 90) }, { ports: 'port' }));
    expect(renumbers('ab')).toEqual([]);
    expect(renumbers('xy')).toEqual(['spec-clobber error collateral spec.ports[port=80] spec.ports[port=81]']);
  });

  test('the members of a union, and not the labels beside one called type', () => {
    const switches = (name) =>
      verdictOf(becomes({ [name]: { type: 'a', one: '1', two: '2' } }, { [name]: { type: 'b' } }));
    expect(switches('source')).toEqual([]);
    expect(switches('labels')).toEqual(['spec-clobber error collateral spec.labels.one spec.labels.two']);
  });

  test('two fields that trade places are in doubt in a built-in kind alone', () => {
    const trades = (apiVersion) => doubtOf(becomes({ least: 1 }, { most: 1 }, undefined, { apiVersion }));
    expect(['policy/v1', 'example.com/v1'].map(trades)).toEqual([['built-in-union'], ['error']]);
  });

  test('an annotation that was written through /status, unlike any other', () => {
    const annotate = (subresource) =>
      edited(stored({ spec }), ({ metadata }) => Object.assign(metadata, { annotations: { a: '1', b: '2' } }), {
        manager: 'roller',
      }).metadata.managedFields.map((entry) => (entry.manager === 'roller' ? { ...entry, subresource } : entry));
    const strips = (subresource) => {
      const before = stored({ spec });
      Object.assign(before.metadata, { annotations: { a: '1', b: '2' }, managedFields: annotate(subresource) });
      return verdictOf(
        writeOf(
          before,
          resizeAnd(({ metadata }) => delete metadata.annotations),
        ),
      ).length;
    };
    expect([strips('status'), strips(undefined)]).toEqual([0, 1]);
  });

  test('a start-up taint, unlike any other', () => {
    const lifts = (key) =>
      verdictOf(
        writeOf(
          stored({ apiVersion: 'v1', kind: 'Node', spec: { ...spec, taints: [{ key, effect: 'NoSchedule' }] } }),
          resizeAnd(({ spec }) => delete spec.taints),
        ),
      );
    expect(lifts('node.cluster.x-k8s.io/uninitialized')).toEqual([]);
    expect(lifts('example.com/gpu')).toEqual(['spec-clobber error collateral spec.taints']);
  });

  test('what clusterctl writes, unlike what its user writes by other means', () => {
    const writes = (manager) =>
      verdictOf(writeOf(stored({ spec }), resizeAnd(dropBackup), { manager, user: 'admin' })).length;
    expect([writes('clusterctl'), writes('script')]).toEqual([0, 1]);
  });
});

describe('all entries of a top-level map', () => {
  const replaces = (entries, writer, owner = 'maker') =>
    verdictOf(
      writeOf(
        stored({ apiVersion: 'v1', kind: 'ConfigMap', binaryData: { a: 'AA==', c: 'AA==' } }, { manager: owner }),
        (object) => Object.assign(object, { binaryData: entries }),
        { named: true, ...writer },
      ),
    );
  const person = { manager: 'kubectl-edit', user: 'admin' };

  test('may not go, unless a person puts others in their place or the writer is kin', () => {
    expect(replaces(undefined, person)).toEqual(['spec-clobber error collapse binaryData.a binaryData.c']);
    expect(replaces({ b: 'AA==' }, as('syncer'))).toEqual(['spec-clobber error collapse binaryData.a binaryData.c']);
    expect(replaces({ b: 'AA==' }, person)).toEqual(['spec-clobber info hand-over binaryData.a binaryData.c']);
    expect(replaces({ b: 'AA==' }, as('maker-sync'))).toEqual([
      'spec-clobber warning doubtful/kin binaryData.a binaryData.c',
    ]);
  });
});

describe('a person', () => {
  const parts = [{ name: 'a', image: 'i' }, { name: 'b' }];
  const patches = (left) =>
    writeOf(
      stored({ spec: { parts } }, { manager: 'kubectl-create' }),
      ({ spec }) => Object.assign(spec, { parts: left }),
      { manager: 'kubectl-patch', user: 'admin', named: true },
    );

  test('who patches one item and drops its neighbour is warned at the terminal, whoever owned it', () => {
    const decision = engine('mode: enforce')(patches([{ name: 'a', image: 'j' }]));
    expect(summary(decision)).toEqual(['spec-clobber warning hand-over spec.parts[name=b]']);
    expect(decision.warnings).toEqual([expect.stringContaining('A merge patch replaces a whole list')]);
    expect(verdictOf(patches([parts[0]]))).toEqual([]);
  });

  test('is told what a program only has logged', () => {
    const warnings = (user) => engine()(writeOf(stored({ spec }), dropBackup, { user })).warnings.length;
    expect([warnings('admin'), warnings(account('agent'))]).toEqual([1, 0]);
  });
});

test('one key that is listed twice does not hide the loss of others', () => {
  const env = (names) => [...names].map((name) => ({ name }));
  const before = stored({ spec: { ...spec, parts: env('abcd') } });
  const review = writeOf(
    before,
    resizeAnd(({ spec }) => Object.assign(spec, { parts: env('ad') })),
  );
  review.request.oldObject.spec.parts = env('abacd');
  review.request.object.spec.parts = env('aad');
  expect(verdictOf(review)).toEqual(['spec-clobber warning doubtful/chosen spec.parts[name=b] spec.parts[name=c]']);
  expect(
    engine(repairing(review))(review, 'mutate')
      .patch.slice(0, 2)
      .map(({ path }) => path),
  ).toEqual(['/spec/parts/1', '/spec/parts/3']);
});

test('failureDomains are no failure, so they count towards a collapse', () => {
  const status = { failureDomains: { a: 1 }, network: { id: 'n' }, bastion: { id: 'b' } };
  const review = writeOf(
    stored({ spec, status }),
    (object) => Object.assign(object, { status: { phase: 'New' } }),
    as('provider', { subresource: 'status' }),
  );
  expect(verdictOf(review)).toEqual(['status-drop error collapse status.failureDomains status.network status.bastion']);
});

test("Argo CD's controller may clear a request, and not the rest of an Application", () => {
  const application = stored(
    {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { annotations: { 'argocd.argoproj.io/refresh': 'hard', 'argocd.argoproj.io/hydrate': 'normal' } },
      spec,
      operation: { sync: { revision: 'v2' } },
    },
    { manager: 'argocd-server' },
  );
  const takes = (change) => verdictOf(writeOf(application, resizeAnd(change), as('argocd-application-controller')));
  expect(takes((object) => delete object.operation)).toEqual(['spec-clobber info handed-on operation.sync']);
  expect(takes(({ metadata }) => delete metadata.annotations)).toEqual([]);
  expect(takes((object) => dropBackup(object) && delete object.spec.keepDays)).toEqual([
    'spec-clobber warning pruned spec.backup spec.keepDays',
  ]);
});
