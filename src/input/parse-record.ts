import { LineCounter, parseDocument, type ScalarTag, type Tags } from 'yaml';
import type { Json } from '../fields/json.js';
import { MAX_DEPTH, narrowInteger, parseJson, stringifyExact } from '../fields/json-text.js';
import { jsonProblem, pastedSpaceHint } from '../text/input-error.js';

/** `linesIn` counts from the record's first line. No problem quotes the input, which may hold secrets. */
export type Parsed = { readonly value: Json } | { readonly problem: string; readonly linesIn?: number };

export function parseJsonRecord(text: string): Parsed {
  try {
    const value = parseJson(text);
    if (value === undefined) return { problem: `it nests deeper than the limit of ${MAX_DEPTH}` };
    return { value };
  } catch (error) {
    return { problem: `not valid JSON: ${jsonProblem(error)}` };
  }
}

const OCTAL: ScalarTag = {
  tag: 'tag:yaml.org,2002:int',
  default: true,
  test: /^[-+]?0o[0-7_]+$/,
  resolve: (text) => Number.parseInt(text.replace(/0o|_/g, ''), 8),
};

/**
 * Scalars as kubectl reads them: YAML 1.1 with JSON's types alone, so a bare timestamp stays a string. A float
 * starts with a digit, so `.` and `e123456` are text.
 */
function jsonTags(tags: Tags): Tags {
  const kept = tags.flatMap((tag) => {
    if (typeof tag === 'string' || !/:(map|seq|str|null|bool|int|float|merge)$/.test(tag.tag) || tag.format === 'TIME')
      return [];
    const isFloat = tag.tag.endsWith(':float') && tag.test;
    return isFloat ? { ...tag, test: new RegExp(`^(?=[-+]?\\.?\\d)${tag.test?.source.slice(1)}`) } : tag;
  });
  return [...(kept as Tags), OCTAL];
}

export function parseYamlRecord(text: string): Parsed {
  const lineCounter = new LineCounter();
  const options = {
    version: '1.1',
    customTags: jsonTags,
    intAsBigInt: true,
    prettyErrors: false,
    lineCounter,
  } as const;
  try {
    const document = parseDocument(text, options);
    const [error] = document.errors;
    if (error) {
      const problem = `not valid YAML: ${error.code.toLowerCase().replaceAll('_', ' ')}${pastedSpaceHint(text)}`;
      return { problem, linesIn: lineCounter.linePos(error.pos[0]).line - 1 };
    }
    const value: unknown = document.toJS({
      reviver: (_key, part) => (typeof part === 'bigint' ? narrowInteger(part) : part),
    });
    return parseJsonRecord(stringifyExact(value)); // for the same limit on nesting
  } catch {
    return { problem: 'not valid YAML: an alias is undefined, circular or used too often, or it nests too deep' };
  }
}
