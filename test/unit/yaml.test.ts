import { expect, test } from 'vitest';
import { parseYaml, yamlText } from '../../src/engine/fields/yaml-text.js';
import { diffDocuments } from '../../src/engine/shape/documents.js';

test('what is written reads back the same', () => {
  const texts = ['off', 'n', '1_000', '0X1f', '089', '1e3', '', '~', '<<', '*.a', 'a\nb', '\u001b[2J'];
  const value = { texts, on: [true, null, 0.5, 9007199254740993n, {}, []] };
  expect(parseYaml(yamlText(value))).toEqual([value]);
});

test('a document inside a string keeps its keys, may have tags, and is passed over if it has aliases', () => {
  const changed = (text) => diffDocuments(text, 'keep: 1\n').map(({ path }) => path.join('.'));
  expect(changed('keep: 1\non: !include { a: 1 }\n')).toEqual(['on']);
  expect(changed('keep: 1\na: &a { b: *a }\n')).toEqual([]);
});
