import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isContainer } from '../../src/engine/fields/json.js';
import { MAX_DEPTH, parseJson } from '../../src/engine/fields/json-text.js';
import { PieceCache } from '../../src/webhook/server/piece-cache.js';
import { mangled, writes } from '../support/arbitraries.js';
import { engine } from '../support/engine.js';
import { readRecording } from '../support/recorder.js';

const calls = readRecording();
const piecesOf = (object) =>
  [object?.spec, object?.status, ...(object?.metadata.managedFields ?? []).map(({ fieldsV1 }) => fieldsV1)].filter(
    Boolean,
  );
const entry = (fieldsV1) => ({ fieldsV1, manager: 'a' });
const reviewWith = (entries, content?) =>
  JSON.stringify({ request: { object: { metadata: { managedFields: entries }, ...content } } });
const PLACES = {
  spec: (spec) => reviewWith([], { spec }),
  status: (status) => reviewWith([], { status }),
  fieldsV1: (fieldsV1) => reviewWith([entry(fieldsV1)]),
};
const pieceIn = (cache, text) => piecesOf(cache.parse(text).request.object)[0];

function frozen(value) {
  if (isContainer(value)) for (const inner of Object.values(Object.freeze(value))) frozen(inner);
  return value;
}

function outcome(parse) {
  try {
    return { value: parse() };
  } catch (error) {
    return { error: error.name };
  }
}

test('reads what a real API server sends as a plain parse does, and parses no piece twice', () => {
  const cache = new PieceCache();
  let shared = 0;
  for (const { review } of calls) {
    const text = JSON.stringify(review);
    const [first, second] = [cache.parse(text), cache.parse(text)];
    expect([JSON.stringify(first), JSON.stringify(second)]).toEqual([text, text]);
    const [once, again] = [first, second].map(({ request }) => [request.object, request.oldObject].flatMap(piecesOf));
    for (const [at, piece] of once.entries()) expect(again[at]).toBe(piece);
    shared += once.length;
  }
  expect(shared).toBeGreaterThan(calls.length);
});

test('the two objects of a review share the half that the write leaves alone', () => {
  const [object, oldObject] = [1, 2].map((ready) => ({ spec: { size: 3 }, status: { ready } }));
  const { request } = new PieceCache().parse(JSON.stringify({ request: { object, oldObject } }));
  expect(request).toEqual({ object, oldObject });
  expect(request.object.spec).toBe(request.oldObject.spec);
});

test("a Secret's data is not kept", () => {
  const [cache, text] = [new PieceCache(), reviewWith([entry({ 'f:data': {} })], { data: { token: 'c2VjcmV0' } })];
  const [first, second] = [cache.parse(text), cache.parse(text)].map(({ request }) => request.object);
  expect(piecesOf(second)[0]).toBe(piecesOf(first)[0]);
  expect(second.data).not.toBe(first.data);
});

/** Two replicas, of which one reads through the cache and gets frozen objects. Returns whether there was a repair. */
function comparer() {
  const policy = '{ mode: repair, protect: [{ paths: [spec.*, status.*] }] }';
  const [cache, sharing, plain] = [new PieceCache(), engine(policy), engine(policy)];
  return (review, stage) => {
    const text = JSON.stringify(review);
    const decision = sharing(frozen(cache.parse(text)), stage);
    expect(decision).toEqual(plain(JSON.parse(text), stage));
    return decision.patch !== undefined;
  };
}

test('sharing changes no decision on real traffic, and no decision changes what is shared', () => {
  const compare = comparer();
  expect(calls.filter(({ review, stage }) => compare(review, stage)).length).toBeGreaterThan(10);
});

test('nor on any write', () => {
  const compare = comparer();
  fc.assert(
    fc.property(writes(), (review) => {
      for (const stage of ['mutate', 'validate']) compare(review, stage);
    }),
  );
});

test('any review, whole or with a character replaced, gives what a plain parse does', () => {
  const cache = new PieceCache();
  fc.assert(
    fc.property(mangled, fc.nat(), fc.constantFrom('', ...'{}[]",:\\0 '), (review, where, character) => {
      const whole = JSON.stringify(review);
      const at = where % whole.length;
      for (const text of [whole, whole.slice(0, at) + character + whole.slice(at + 1)])
        expect(outcome(() => cache.parse(text))).toEqual(outcome(() => parseJson(text)));
    }),
    { numRuns: 300 },
  );
});

const withLarge = (text) => text.replace('"id":1', '"id":9007199254740993');

test.each([
  ['two field sets of one length', reviewWith([entry({ 'f:a': {} }), entry({ 'f:b': {} })])],
  ['an empty field set', reviewWith([entry({}), { manager: 'b', fieldsV1: {} }])],
  ['a key that looks like the end of a field set', reviewWith([entry({ 'k:{"name":"}}]"}': {} })])],
  ['an object inside spec', reviewWith([], { spec: { spec: { a: 1 }, metadata: { managedFields: [entry({})] } } })],
  ['an object beside spec', reviewWith([], { spec: { a: 1 }, template: { spec: { a: 2 } } })],
  ['a number in place of a field set', reviewWith([entry(0)], { kept: [entry({ 'f:b': {} })] })],
  ['a key that ends in a quote and spec', reviewWith([], { 'a"spec': { a: 1 } })],
  ['spec given twice', reviewWith([], { spec: { a: 1 }, twin: { a: 2 } }).replace('twin', 'spec')],
  ['a review inside a string', reviewWith([entry({})], { text: reviewWith([entry({ 'f:a': {} })]) })],
  ['a string that ends in a backslash', reviewWith([], { spec: { a: '\\' }, status: { a: '}' } })],
  ['a large integer in a piece', withLarge(reviewWith([], { spec: { id: 1 } }))],
  ['a large integer beside a piece', withLarge(reviewWith([], { spec: {}, id: 1 }))],
  ['indented text', JSON.stringify(JSON.parse(reviewWith([entry({ 'f:a': {} })])), undefined, 2)],
])('%s gives what a plain parse does', (_name, text) => {
  const cache = new PieceCache();
  expect([cache.parse(text), cache.parse(text)]).toEqual([parseJson(text), parseJson(text)]);
});

test('a large integer stays exact under any key', () => {
  const text = withLarge(reviewWith([], { spec: { fieldsV1: { id: 1 } } }));
  expect(pieceIn(new PieceCache(), text)).toEqual({ fieldsV1: { id: 9007199254740993n } });
});

test.each([
  ['inside a piece', (text) => text.replace('"a":', '"a"')],
  ['at its end', (text) => text.slice(0, -1)],
  ['by a fraction after a piece', (text) => text.replace('1}', '1}.0')],
  ['by an exponent after a piece', (text) => text.replace('1}', '1}e0')],
])('text that is broken %s is no JSON', (_name, broken) => {
  const [cache, text] = [new PieceCache(), PLACES.spec({ a: 1 })];
  cache.parse(text);
  expect(() => cache.parse(broken(text))).toThrow(SyntaxError);
});

test.each([
  ['spec', 3],
  ['status', 3],
  ['fieldsV1', 6],
])('the depth limit counts what lies above %s', (key, above) => {
  const nested = (depth) => (depth === 1 ? {} : { a: nested(depth - 1) });
  const isRead = (depth) => new PieceCache().parse(PLACES[key](nested(depth - above))) !== undefined;
  expect([MAX_DEPTH, MAX_DEPTH + 1, 2 * MAX_DEPTH].map(isRead)).toEqual([true, false, false]);
});

test.each([
  ['spec', 16, 0],
  ['status', 16, 0],
  ['fieldsV1', 64, 0],
  ['spec', 2, 100_000],
])('%s: keeps the %i pieces last used, at %i characters more each', (key, kept, length) => {
  const cache = new PieceCache();
  const use = (at) => pieceIn(cache, PLACES[key]({ at, text: 'x'.repeat(length) }));
  const pieces = Array.from({ length: kept }, (_, at) => use(at));
  use(0);
  use(kept);
  expect([use(0) === pieces[0], use(1) === pieces[1]]).toEqual([true, false]);
});
