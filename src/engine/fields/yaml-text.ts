import {
  DEFAULT_SCHEMA,
  type DumpOptions,
  dump,
  FAILSAFE_SCHEMA,
  type LoadOptions,
  loadAll,
  Type,
  YAMLException,
} from 'js-yaml';
import { InputError, pastedSpaceHint } from '../text/input-error.js';
import { isContainer, type Json } from './json.js';
import { MAX_DEPTH, narrowInteger } from './json-text.js';

const scalar = (name: string, form: RegExp, construct: (text: string) => Json): Type =>
  new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => form.test(text ?? ''),
    construct,
  });

function integer(text: string): Json {
  const size = BigInt(text.replace(/[-+_]/g, '').replace(/^0(?=\d)/, '0o'));
  return narrowInteger(text.startsWith('-') ? -size : size);
}

/** Scalars as kubectl reads them: YAML 1.1's words, Go's numbers, and a bare timestamp as text. */
const SCALARS = [
  scalar('null', /^(~|null|Null|NULL|)$/, () => null),
  scalar('bool', /^([yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/, (text) =>
    /^(y|t|on)/i.test(text),
  ),
  scalar(
    'int',
    /^[-+]?(0[0-7_]*|[1-9][\d_]*|0[xX]_*[\da-fA-F][\da-fA-F_]*|0[oO]_*[0-7][0-7_]*|0[bB]_*[01][01_]*)$/,
    integer,
  ),
  scalar('float', /^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d{1,2})?$/, (text) => Number(text.replaceAll('_', ''))),
  scalar('merge', /^<<$/, (text) => text),
];
export const ANY_TAG = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true }));
const AS_KUBECTL = FAILSAFE_SCHEMA.extend({ implicit: SCALARS, explicit: ANY_TAG });

/** Aliases can make a short text stand for a value of any size, or for one with no end. */
const VALUES_A_CHARACTER = 10;
export const TOO_DEEP = `it nests deeper than the limit of ${MAX_DEPTH}, or an alias is circular or used too often`;

export class YamlError extends InputError {
  /** Counted from 0. */
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

function hintFor({ reason }: YAMLException, text: string): string {
  if (text.startsWith('```')) return '. Remove the code fence around it.';
  return reason.includes('alias') ? '. Quote a value that starts with *.' : pastedSpaceHint(text);
}

/** The documents of a text, which may well be JSON. No error quotes the text, which may hold secrets. */
export function parseYaml(text: string, options: LoadOptions = {}): Json[] {
  let room = VALUES_A_CHARACTER * text.length;
  const fits = (value: Json, depth: number): boolean =>
    room-- >= 0 &&
    (!isContainer(value) || (depth <= MAX_DEPTH && Object.values(value).every((inner) => fits(inner, depth + 1))));
  try {
    const limits = { maxDepth: MAX_DEPTH + 1 };
    const documents = loadAll(text, null, { schema: AS_KUBECTL, ...limits, ...options }) as Json[];
    if (!documents.every((document) => fits(document, 1))) throw new YamlError(TOO_DEEP, 0);
    return documents;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const reason = error.reason.split(/["!<:]/)[0]?.trim();
    const line = Math.min(error.mark?.line ?? 0, text.trimEnd().split(/\r\n?|\n/).length - 1);
    throw new YamlError(
      `not valid ${/^[{[\s]+"/.test(text) ? 'JSON' : 'YAML'}: ${reason}${hintFor(error, text)}`,
      line,
    );
  }
}

/** Writes large integers, and has any text quoted that kubectl would read as something else. */
const FOR_KUBECTL = DEFAULT_SCHEMA.extend({
  implicit: [
    new Type('!kubectl', {
      kind: 'scalar',
      resolve: (text: string) => SCALARS.some((type) => type.resolve(text)),
      predicate: (value: unknown) => typeof value === 'bigint',
      represent: (value) => String(value),
    }),
  ],
});

export const yamlText = (value: unknown, options: DumpOptions = {}): string =>
  dump(value, { schema: FOR_KUBECTL, lineWidth: -1, noRefs: true, quotingType: '"', ...options });
