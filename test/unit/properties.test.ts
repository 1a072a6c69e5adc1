import fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { viewOf } from '../../src/engine/cases/case-view.js';
import { Cases } from '../../src/engine/cases/cases.js';
import { readItems } from '../../src/engine/fields/fields-v1.js';
import { Locator } from '../../src/engine/fields/keyed-list.js';
import { formatPath, lineage, pathKey } from '../../src/engine/fields/path.js';
import { PathError, parsePath, parsePathList } from '../../src/engine/fields/path-parser.js';
import { sentence } from '../../src/engine/findings/finding.js';
import { withTextHidden, withValuesShown } from '../../src/engine/findings/hide-text.js';
import { answer } from '../../src/engine/guard/admission-response.js';
import { Guard } from '../../src/engine/guard/guard.js';
import { parsePolicy } from '../../src/engine/policy/parse.js';
import { Policy } from '../../src/engine/policy/policy.js';
import { readReview } from '../../src/engine/write/admission-review.js';
import { Write } from '../../src/engine/write/write.js';
import { restorableOf } from '../../src/tools/restore/restorable.js';
import { planRestore } from '../../src/tools/restore/restore-plan.js';
import { explanation } from '../../src/tools/views/explanation.js';
import { terminalMarkup } from '../../src/tools/views/markup.js';
import { openReport } from '../../src/webhook/open-reports/open-report.js';
import { mangled, writes } from '../support/arbitraries.js';
import { patched, withObject } from '../support/engine.js';
import { deletionOf, timeAt, withVersion } from '../support/objects.js';

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 20260101), numRuns: Number(process.env.FUZZ_RUNS ?? 400) });

const seenAt = fc.constantFrom('mutate', 'validate', 'sole');
const holds = (...args) => fc.assert(fc.property(...args));

function under(text) {
  const guard = new Guard(new Policy(parsePolicy(text, 'policy')));
  return (review, stage) => {
    const decision = guard.review(readReview(review).update, stage, 0);
    expect(decision.faults).toEqual([]);
    return decision;
  };
}
const quiet = 'write-loop: "off", field-fight: "off", written-back: "off"'; // the runs share a history
const repair = under(
  `{ mode: repair, protect: [{ paths: ["spec.*", "status.*"] }], unmask: [{ paths: ["**"] }], rules: { ${quiet} } }`,
);
let strict;
beforeEach(() => {
  strict = under('{ mode: repair, blockAt: warning, protect: [{ paths: [spec.a, "**.b"] }] }');
});
const losses = ({ findings }) => findings.filter(({ rule }) => /clobber|drop/.test(rule));

/** A property that skips most of its cases proves little, so each says how many it needs. */
function holdsOften(arbitrary, check) {
  let checked = 0;
  holds(arbitrary, (value) => {
    if (check(value) !== 'skipped') checked++;
  });
  expect(checked).toBeGreaterThan(15);
}

test('an object against itself gives no finding', () => {
  holds(fc.oneof(writes(), mangled), seenAt, (review, stage) => {
    expect(strict(withObject(review, structuredClone(review.request.oldObject)), stage)).toMatchObject({
      findings: [],
      warnings: [],
    });
  });
});

test('only adding fields is never a loss', () => {
  holds(writes({ kinds: ['add'] }), seenAt, (review, stage) => {
    expect(losses(strict(review, stage))).toEqual([]);
  });
});

test('dry-run never denies or patches', () => {
  const dryRun = under(
    '{ blockAt: warning, rules: { spec-clobber: deny, status-drop: repair, timestamp-only: deny } }',
  );
  holdsOften(fc.tuple(writes(), seenAt), ([review, stage]) => {
    const decision = dryRun(review, stage);
    expect([decision.denial, decision.patch]).toEqual([undefined, undefined]);
    if (losses(decision).length === 0) return 'skipped';
  });
});

test('every patch applies, and changes nothing in the request', () => {
  holdsOften(fc.oneof(writes(), mangled), (review) => {
    const untouched = JSON.stringify(review);
    const { patch } = strict(review, 'mutate');
    expect(JSON.stringify(review)).toBe(untouched);
    if (!patch) return 'skipped';
    expect(patched(review, patch)).toBeTypeOf('object');
  });
});

test("a repaired write has its lost values back, no error left, and the writer's changes", () => {
  holdsOften(writes(), (review) => {
    const decision = repair(review, 'mutate');
    if (!decision.patch) return 'skipped';
    const result = patched(review, decision.patch);
    expect(
      repair(withObject(review, result), 'mutate').findings.filter(({ severity }) => severity === 'error'),
    ).toEqual([]);
    const at = (object, path) => new Locator().valueAt(object, path);
    const restored = losses(decision)
      .filter(({ action }) => action === 'repaired')
      .flatMap(({ paths }) => paths.map(parsePath));
    for (const path of restored) expect(at(result, path)).toEqual(at(review.request.oldObject, path));
    for (const { path, after, reordered } of new Write(readReview(review).update, 'accepted').changes) {
      if (!reordered && !restored.some((lost) => lineage(path).includes(pathKey(lost))))
        expect(at(result, path)).toEqual(after);
    }
  });
});

test("a finding's values go back where they were, by its paths alone", () => {
  holdsOften(writes(), (review) => {
    const [finding] = losses(repair(review, 'validate'));
    // Restore rightly refuses where the write left a value of its own.
    const overwritten = (path) => {
      const left = new Locator().valueAt(review.request.object, parsePath(path));
      return !['""', '[]', undefined].includes(JSON.stringify(left));
    };
    if (!finding || finding.paths.some((path) => path.includes('__proto__') || overwritten(path))) return 'skipped';
    const result = patched(review, planRestore(review.request.object, finding, restorableOf(finding).values).patch);
    for (const path of finding.paths.map(parsePath)) {
      expect(new Locator().valueAt(result, path)).toEqual(new Locator().valueAt(review.request.oldObject, path));
    }
  });
});

test('a neutralised write changed no content, and leaves the stored object', () => {
  const content = ({ metadata: { managedFields, annotations, ...metadata }, ...rest }) => ({ metadata, ...rest });
  holdsOften(fc.tuple(writes(), fc.boolean()), ([{ request, ...envelope }, changesNothing]) => {
    const object = structuredClone(changesNothing ? request.oldObject : request.object);
    object.metadata.annotations = {};
    object.metadata.managedFields = request.oldObject.metadata.managedFields.map((entry) => ({
      ...entry,
      time: timeAt(9),
    }));
    const review = { ...envelope, request: { ...request, object } };
    const { patch, findings } = repair(review, 'mutate');
    if (!findings.some(({ rule }) => rule === 'timestamp-only')) return 'skipped';
    const ignoredHalf = { [request.subResource ? 'spec' : 'status']: undefined };
    expect({ ...content(object), ...ignoredHalf }).toEqual({ ...content(request.oldObject), ...ignoredHalf });
    expect(patched(review, patch).metadata).toEqual(request.oldObject.metadata);
  });
});

test('no Secret value appears in any output', () => {
  const secrets = writes({
    kind: { apiVersion: 'v1', kind: 'Secret' },
    inLabels: false,
    section: 'data',
    leaf: fc.constantFrom('hunter1', 'hunter2'),
  });
  holdsOften(fc.tuple(secrets, seenAt, fc.boolean()), ([review, stage, isStale]) => {
    for (const object of [review.request.object, review.request.oldObject]) delete object.status;
    const decision = strict(isStale ? withObject(review, withVersion(review.request.object, 9)) : review, stage);
    if (decision.findings.length === 0) return 'skipped';
    // A repair's patch is the one thing that has to carry the values.
    expect(
      JSON.stringify([decision.findings, ...decision.exact.values()]) +
        answer('uid', { ...decision, patch: undefined }, false),
    ).not.toContain('hunter');
  });
});

test('a random string at a random place appears in no output, unless it is asked for', () => {
  const secret = fc
    .tuple(fc.string({ unit: 'binary' }), fc.stringMatching(/^[a-zA-Z0-9]{12,40}$/))
    .chain(([around, core]) => {
      // As a value it may have any form. As a key it has one that no name has.
      const leaf = fc.constantFrom(
        core,
        around + core,
        `{"a":"${core}"}`,
        `a:\n  b: ${core}\n`,
        { [`u:${core}@host`]: 1 },
        7,
      );
      return fc.tuple(fc.constant(core), writes({ leaf, kinds: ['change', 'remove', 'remove'], inLabels: false }));
    });
  const variant = fc.constantFrom(
    (review) => review,
    (review) => withObject(review, withVersion(review.request.object, 9)),
    (review) => deletionOf(review.request.oldObject),
  );
  holdsOften(fc.tuple(secret, seenAt, variant), ([[core, review], stage, varied]) => {
    const verdict = strict(varied(review), stage);
    const { findings, exact } = verdict;
    const kept = findings.map((finding) => ({ ...finding, exact: exact.get(finding) }));
    const cases = new Cases(new Policy(), { keepsValuesOf: () => true });
    for (const finding of kept) cases.add(finding);
    const outputs = [
      findings,
      findings.map((finding) => sentence(finding)),
      answer('uid', { ...verdict, patch: undefined }, false),
      kept.map((finding) => ({ ...withTextHidden(withValuesShown(finding)), exact: undefined })),
      cases
        .all()
        .map((found) => [
          explanation(found, found.sample, terminalMarkup),
          viewOf(found),
          openReport('r', 'n', [found]),
        ]),
    ];
    expect(JSON.stringify(outputs)).not.toContain(core);
    if (!JSON.stringify(kept.map((finding) => withValuesShown(finding))).includes(core)) return 'skipped';
  });
});

test('no JSON value in any place throws', () => {
  holds(mangled, fc.constantFrom('mutate', 'validate', 'sole', 'stored'), (review, stage) => {
    expect(JSON.parse(answer('uid', strict(review, stage), false)).response.uid).toBe('uid');
  });
});

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'ab.[]="\\*,/ \n') }));

test('any path prints and parses back', () => {
  const item = fc.array(fc.tuple(text, text), { maxLength: 2 }).chain((keys) =>
    text.map((member) => ({
      names: keys.map(([name]) => name),
      values: keys.length > 0 ? keys.map(([, value]) => value) : [member],
    })),
  );
  const path = fc
    .array(fc.tuple(text, fc.option(item)), { minLength: 1, maxLength: 4 })
    .map((pairs) => pairs.flat().filter((step) => step !== null));
  holds(path, path, (first, second) => {
    expect(parsePathList(`${formatPath(first)}, ${formatPath(second)}`).map(pathKey)).toEqual(
      [first, second].map(pathKey),
    );
  });
});

test('any text is a path or gets a PathError', () => {
  const outcome = (candidate) => {
    try {
      return parsePath(candidate);
    } catch (error) {
      return error;
    }
  };
  holds(text, (candidate) => {
    expect(outcome(candidate)).toSatisfy((result) => result instanceof PathError || result.length > 0);
  });
});

test('any FieldsV1 keys read as items that point back at them, or as none', () => {
  const fieldKey = fc
    .tuple(fc.constantFrom('k:', 'v:', 'i:', 'f:', '.', ''), fc.oneof(fc.json({ maxDepth: 2 }), text))
    .map((parts) => parts.join(''));
  holds(fc.array(fc.dictionary(fieldKey, fc.jsonValue({ maxDepth: 1 })), { minLength: 1, maxLength: 3 }), (nodes) => {
    const { keys } = readItems(nodes);
    expect(keys.map((items, at) => [...items.values()].every((raw) => /^[kv]:/.test(raw) && raw in nodes[at]))).toEqual(
      nodes.map(() => true),
    );
  });
});
