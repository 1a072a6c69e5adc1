import { field, isContainer, isObject, type Json } from '../fields/json.js';
import { type KeyNames, positions } from '../fields/keyed-list.js';

// A key's value ends up in paths, and so in messages. These fields mostly hold names.
const KEY_FIELDS = ['name', 'key', 'id', 'type', 'role', 'host', 'ip', 'cidr', 'port', 'path'];
const KEY_ENDING = /[a-z](Name|Id|ID|arn)$/;
/** What tells apart two items of one key, as two taints may be. */
const QUALIFIERS = ['effect', 'namespace', 'kind', 'protocol'];

export function tellsApart(names: KeyNames, lists: readonly (readonly Json[])[]): boolean {
  return lists.every((list) => positions(list, names)?.ambiguous.size === 0);
}

/** The fields that seem to identify the items of a list that nothing declares keys for. */
export function guessKeys(
  before: readonly Json[],
  after: readonly Json[],
  never: readonly string[] = [],
): KeyNames | undefined {
  const [first] = before;
  if (!isObject(first)) return undefined;
  const mostHave = (name: string): boolean =>
    [before, after].every(
      (list) =>
        2 * list.filter((item) => field(item, name) !== undefined && !isContainer(field(item, name))).length >=
        list.length,
    );
  const candidates = [...KEY_FIELDS, ...Object.keys(first).filter((name) => KEY_ENDING.test(name))];
  for (const name of candidates) {
    if (never.includes(name) || !mostHave(name)) continue;
    const names = [[name], ...QUALIFIERS.map((qualifier) => [name, qualifier].sort())].find((keys) =>
      tellsApart(keys, [before, after]),
    );
    if (names) return names;
  }
  return undefined;
}
