import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { field, isObject, type Json, listField, objectField } from '../fields/json.js';
import { parseYaml, YamlError } from '../fields/yaml-text.js';
import { InputError } from '../text/input-error.js';
import { listed, printable } from '../text/phrases.js';
import { type PolicyData, policySchema } from './schema.js';
import { BLOCKING_RULES } from './vocabulary.js';

export type Place = readonly PropertyKey[];

interface Problem {
  readonly place: Place;
  readonly text: string;
}

const TYPE_NAMES: Record<string, string> = { array: 'a list', object: 'a map', int: 'a whole number' };

function keysAllowedAt(schema: z.ZodType, place: Place): string[] {
  const there = place.reduce<Json | undefined>(
    (node, key) => (typeof key === 'number' ? field(node, 'items') : field(field(node, 'properties'), String(key))),
    z.toJSONSchema(schema, { io: 'input' }) as Json,
  );
  return Object.keys(objectField(there, 'properties'));
}

function wrongWord(place: Place, word: unknown, valid: string[]): string {
  const choice = `Use ${listed(valid).replace(/ and (?=\S+$)/, ' or ')}.`;
  if (place.at(-2) === 'rules' && (word === 'deny' || word === 'repair')) {
    return `"${word}" is only for ${listed(BLOCKING_RULES)}. ${choice}`;
  }
  if (typeof word !== 'string') return `is not one of the valid words. ${choice}`;
  return `${JSON.stringify(word)} is not valid; did you mean "${closest(word.toLowerCase(), valid)}"? ${choice}`;
}

function explain(schema: z.ZodType, issue: z.core.$ZodIssue): Problem[] {
  const place = issue.path;
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => ({
        place: [...place, key],
        text: `unknown key; did you mean "${closest(key, keysAllowedAt(schema, place))}"?`,
      }));
    case 'invalid_value':
      return [{ place, text: wrongWord(place, issue.input, issue.values.map(String)) }];
    case 'invalid_type': {
      const expected = TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`;
      if (issue.input === null) return [{ place, text: `has no value: give it ${expected}, or leave it out` }];
      return [{ place, text: issue.input === undefined ? 'is missing' : `must be ${expected}` }];
    }
    default:
      return [{ place, text: issue.message }];
  }
}

function describe({ place, text }: Problem): string {
  const keys = place.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return printable(`${keys.slice(1) || 'the policy'}: ${text}`);
}

interface YamlNode {
  readonly line: number;
  /** A list's items, or a map's keys and values in turn. */
  readonly children: YamlNode[];
  readonly value?: Json;
}

/** Where the key stands in the file or, for a missing key, its parent. */
function lineOf({ line, children, value }: YamlNode, [step, ...rest]: Place): number {
  if (step === undefined) return line;
  const keyAt = children.findIndex((child, at) => at % 2 === 0 && String(child.value) === step);
  const start = children[Array.isArray(value) ? Number(step) : keyAt];
  const inner = Array.isArray(value) ? start : children[keyAt + 1];
  return start ? lineOf({ ...(inner ?? start), line: start.line }, rest) : line;
}

/** To leave out a selector or an expiry widens an entry, so one with no value is a mistake. */
const NARROWING = ['groups', 'kinds', 'namespaces', 'names', 'users'];

/** A bare `off` reads as false, and a section whose entries are all commented out reads as null. */
function asMeant(section: unknown, narrowing = ['expires']): unknown {
  if (!isObject(section)) return section;
  const entries = Object.entries(section).filter(([key, value]) => value !== null || narrowing.includes(key));
  return Object.fromEntries(
    entries.map(([key, value]) => {
      if (key === 'overrides' && Array.isArray(value)) return [key, value.map((entry) => asMeant(entry, NARROWING))];
      if (key !== 'rules' || !isObject(value)) return [key, value];
      return [key, Object.fromEntries(Object.entries(value).map(([rule, set]) => [rule, set === false ? 'off' : set]))];
    }),
  );
}

/** Checks what is already data. `where` names the place of a problem in its source. */
export function validate<Data>(schema: z.ZodType<Data>, value: unknown, where: (place: Place) => string): Data {
  const result = schema.safeParse(asMeant(value) ?? {}, { reportInput: true });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => explain(schema, issue));
  throw new InputError(problems.map((problem) => `${where(problem.place)}: ${describe(problem)}`).join('\n'));
}

export const validatePolicy = (value: unknown): PolicyData => validate(policySchema, value, () => 'policy');

/** What a valid policy leaves blank that decides whether anything is blocked. */
export function gapIn(text: string): string | undefined {
  const data = parseYaml(text).find(isObject);
  if (!data) return 'it is empty';
  return [data, ...listField(data, 'overrides')].some((section) => isObject(section) && section.mode === null)
    ? 'a mode has no value'
    : undefined;
}

/** A YAML document that is not empty. */
export interface Parsed {
  readonly data: Json;
  /** The file and line of a place in it. */
  where(place: Place): string;
}

export function parseDocuments(text: string, source: string): Parsed[] {
  const file: YamlNode = { line: 1, children: [] };
  const open = [file];
  try {
    parseYaml(text, {
      listener(event, { line, result }) {
        if (event === 'open') return void open.push({ line: line + 1, children: [] });
        const node = open.pop() ?? file;
        const [first] = node.children;
        // The parser first tries a value in brackets as a key, which puts it one level down.
        const children = first && first.value === result ? first.children : node.children;
        open.at(-1)?.children.push({ line: node.line, children, value: result });
      },
    });
  } catch (error) {
    throw error instanceof YamlError
      ? new InputError(`${source}:${error.line + 1}: ${printable(error.message)}`)
      : error;
  }
  return file.children
    .map((node) => ({ data: node.value ?? null, where: (place: Place) => `${source}:${lineOf(node, place)}` }))
    .filter(({ data }) => data !== null);
}

/** Reads the YAML or JSON text of a policy file. */
export function parsePolicy(text: string, source: string): PolicyData {
  const [document, second] = parseDocuments(text, source);
  if (second) throw new InputError(`${second.where([])}: a policy is one YAML document, and a second starts here`);
  if (!document) return validatePolicy({});
  if (field(document.data, 'apiVersion') && field(document.data, 'kind')) {
    throw new InputError(
      `${source}: this seems to be a Kubernetes object, not a policy; \`patchguard check\` takes those`,
    );
  }
  return validate(policySchema, document.data, document.where);
}
