import { CORE_SCHEMA, type LoadOptions, load } from 'js-yaml';
import { type Change, diff } from '../fields/diff.js';
import { isContainer, type Json } from '../fields/json.js';
import { parseJson } from '../fields/json-text.js';
import { ANY_TAG } from '../fields/yaml-text.js';
import { guessKeys } from './guess-keys.js';

/** YAML parses at a few megabytes a second, and a review waits for it. */
const MAX_DOCUMENT_LENGTH = 32 * 1024;

export const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString();

export const mayBeDocument = (text: string): boolean => text.length <= MAX_DOCUMENT_LENGTH && /^\s*[{[]|\n/.test(text);

/** These documents are not kubectl's, so a key such as `on` stays a word. An alias can make a value that has no end. */
const PLAIN_YAML: LoadOptions = {
  schema: CORE_SCHEMA.extend(ANY_TAG),
  listener(_event, state) {
    if ('anchor' in state && state.anchor) throw new Error('an anchor');
  },
};

function documentIn(text: string): Json | undefined {
  try {
    return /^\s*(\{\s*"|\[\s*[{"])/.test(text) ? parseJson(text) : (load(text, PLAIN_YAML) as Json);
  } catch {
    return undefined; // most strings are no documents
  }
}

/** How two versions of a JSON or YAML document differ, by paths inside it. Nothing where either is none. */
export function diffDocuments(before: string, after: string): Change[] {
  const was = documentIn(before);
  const is = isContainer(was) ? documentIn(after) : undefined;
  if (!isContainer(was) || !isContainer(is)) return [];
  const changes = diff(
    { document: was },
    { document: is },
    {
      keysOf(_list, from, to) {
        // In a configuration file, `key` is as likely to hold a credential as a name.
        const names = guessKeys(from, to, ['key']);
        return names && { names, guessed: true };
      },
    },
  );
  return changes.map((change) => ({ ...change, path: change.path.slice(1) }));
}
