import { expect, test } from 'vitest';
import { isContainer } from '../../src/fields/json.js';
import { parseJson } from '../../src/fields/json-text.js';
import { FieldSetCache } from '../../src/server/field-set-cache.js';
import { engine } from '../support/engine.js';
import { readRecording } from '../support/recorder.js';

const calls = readRecording();
const setsOf = ({ request }) =>
  [request.object, request.oldObject].flatMap((object) => object?.metadata.managedFields ?? []).map((e) => e.fieldsV1);
const entry = (fieldsV1) => ({ fieldsV1, manager: 'a' });
const reviewWith = (entries, spec?) =>
  JSON.stringify({ request: { object: { metadata: { managedFields: entries }, spec } } });

function frozen(value) {
  if (isContainer(value)) for (const inner of Object.values(Object.freeze(value))) frozen(inner);
  return value;
}

test('reads what a real API server sends as a plain parse does, and parses no field set twice', () => {
  const cache = new FieldSetCache();
  let shared = 0;
  for (const { review } of calls) {
    const text = JSON.stringify(review);
    const [first, second] = [cache.parse(text), cache.parse(text)];
    expect([JSON.stringify(first), JSON.stringify(second)]).toEqual([text, text]);
    for (const [at, set] of setsOf(first).entries()) expect(setsOf(second)[at]).toBe(set);
    shared += setsOf(first).length;
  }
  expect(shared).toBeGreaterThan(calls.length);
});

test('no review changes the objects that it is given', () => {
  const review = engine('mode: repair');
  const decisions = calls.map((call) => review(frozen(structuredClone(call.review)), call.stage));
  expect(decisions.filter(({ patch }) => patch).length).toBeGreaterThan(10);
});

test.each([
  ['two field sets of one length', reviewWith([entry({ 'f:a': {} }), entry({ 'f:b': {} })])],
  ['an empty field set', reviewWith([entry({}), { manager: 'b', fieldsV1: {} }])],
  ['a key that looks like the end of a field set', reviewWith([entry({ 'k:{"name":"}}]"}': {} })])],
  ['an embedded object', reviewWith([entry({ 'f:a': {} })], { metadata: { managedFields: [entry({ 'f:b': {} })] } })],
  ['a number in place of a field set', reviewWith([entry(0)], { kept: [entry({ 'f:b': {} })] })],
  ['a field whose name ends as the key does', reviewWith([entry({ 'f:apiV1': { 'f:a': {} } })], { apiV1: { a: 1 } })],
  ['a field set inside a string', reviewWith([entry({})], { text: reviewWith([entry({ 'f:a': {} })]) })],
  ['a large integer', reviewWith([entry({ 'f:a': {} })], { id: 1 }).replace('"id":1', '"id":9007199254740993')],
  ['indented text', JSON.stringify(JSON.parse(reviewWith([entry({ 'f:a': {} })])), undefined, 2)],
])('%s gives what a plain parse does', (_name, text) => {
  const cache = new FieldSetCache();
  expect([cache.parse(text), cache.parse(text)]).toEqual([parseJson(text), parseJson(text)]);
});

test('text that is broken inside a field set, or after one, is no JSON', () => {
  const [cache, text] = [new FieldSetCache(), reviewWith([entry({ 'f:a': {} })])];
  cache.parse(text);
  for (const broken of [text.replace('"f:a":', '"f:a"'), text.slice(0, -1)])
    expect(() => cache.parse(broken)).toThrow(SyntaxError);
});

test.each([
  ['of one length', (at) => `${1000 + at}`],
  ['of many lengths', (at) => 'x'.repeat(at)],
])('forgets a field set after many others %s', (_name, nameAt) => {
  const cache = new FieldSetCache();
  const setAt = (at) => setsOf(cache.parse(reviewWith([entry({ [`f:${nameAt(at)}`]: {} })])))[0];
  const first = setAt(0);
  for (let at = 1; at < 2000; at++) setAt(at);
  expect(setAt(0)).not.toBe(first);
});
