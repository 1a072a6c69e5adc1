import { FAILSAFE_SCHEMA, load, Type } from 'js-yaml';
import { isContainer, type Json } from '../../engine/fields/json.js';
import { MAX_DEPTH, narrowInteger } from '../../engine/fields/json-text.js';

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
const AS_KUBECTL = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', /^(~|null|Null|NULL|)$/, () => null),
    scalar('bool', /^([yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/, (text) =>
      /^(y|t|on)/i.test(text),
    ),
    scalar(
      'int',
      /^[-+]?(0[0-7_]*|[1-9][\d_]*|0[xX]_*[\da-fA-F][\da-fA-F_]*|0[oO]_*[0-7][0-7_]*|0[bB]_*[01][01_]*)$/,
      integer,
    ),
    scalar('float', /^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)([eE][-+]?\d{1,2})?$/, (text) =>
      Number(text.replaceAll('_', '')),
    ),
    scalar('merge', /^<<$/, (text) => text),
  ],
  explicit: [new Type('', { kind: 'scalar', multi: true })],
});

/** Aliases can make a short text stand for a value of any size, or for one with no end. */
const VALUES_A_CHARACTER = 10;

/** One YAML document, which may well be JSON. Undefined where it nests or repeats itself past the limits. */
export function parseYaml(text: string, keysMayRepeat: boolean): Json | undefined {
  const document = (load(text, { schema: AS_KUBECTL, json: keysMayRepeat, maxDepth: MAX_DEPTH + 1 } as object) ??
    null) as Json;
  let room = VALUES_A_CHARACTER * text.length;
  const fits = (value: Json, depth: number): boolean =>
    room-- >= 0 &&
    (!isContainer(value) || (depth <= MAX_DEPTH && Object.values(value).every((inner) => fits(inner, depth + 1))));
  return fits(document, 1) ? document : undefined;
}
