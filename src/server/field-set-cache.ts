import { randomInt } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { field, isObject, type Json } from '../fields/json.js';
import { parseJson } from '../fields/json-text.js';
import { managedFieldsOf } from '../fields/managed-fields.js';

/** The end of the key `fieldsV1`. A search is quick only where its first character is rare. */
const START = 'V1":{';
/** A field set's last brace, and what the API server writes after it. After a wrong guess, the piece does not parse. */
const END = /\},"manager":|\},"subresource":|\}\}\]|\}\},\{/g;
/** Field sets are replaced by numbers from this one up, which no review holds in their place. */
const FIRST_STAND_IN = randomInt(2 ** 20, 2 ** 29);
/** In characters. All that a Cluster API life needs take a quarter of this. */
const MAX_KEPT = 512 * 1024;
const KEPT_OF_A_LENGTH = 16;
/** A longer review would push out the field sets of many usual ones. */
const MAX_REVIEW = 128 * 1024;

/**
 * Field sets take half of the time to parse a review, yet objects of one kind share the same few.
 * So they are cut out of the text, and each is parsed once. Reviews share the results, and must not change them.
 */
export class FieldSetCache {
  // Comparing a few texts is far quicker than hashing one.
  private readonly byLength = new LRUCache<number, { readonly text: string; readonly set: Json }[]>({
    maxSize: MAX_KEPT,
    sizeCalculation: (asLong, length) => asLong.length * length,
  });

  /** What `parseJson` gives for the same text. */
  parse(text: string): Json | undefined {
    return (text.length <= MAX_REVIEW ? this.parseInPieces(text) : undefined) ?? parseJson(text);
  }

  private parseInPieces(text: string): Json | undefined {
    const sets: Json[] = [];
    let [rest, from] = ['', 0];
    for (let at = text.indexOf(START); at >= 0; at = text.indexOf(START, from)) {
      const start = at + START.length - 1;
      END.lastIndex = start;
      const end = (END.exec(text)?.index ?? start) + 1;
      const set = this.fieldSet(text.slice(start, end));
      if (set === undefined) return undefined;
      rest += text.slice(from, start) + (FIRST_STAND_IN + sets.push(set) - 1);
      from = end;
    }
    const review = parseJson(rest + text.slice(from));
    let missing = sets.length;
    for (const key of ['object', 'oldObject']) {
      for (const entry of managedFieldsOf(field(field(review, 'request'), key))) {
        if (!isObject(entry) || typeof entry.fieldsV1 !== 'number') continue;
        const set = sets[entry.fieldsV1 - FIRST_STAND_IN];
        if (set === undefined) continue;
        entry.fieldsV1 = set;
        missing--;
      }
    }
    // An object that embeds another has field sets elsewhere too.
    return missing === 0 ? review : undefined;
  }

  private fieldSet(text: string): Json | undefined {
    const asLong = this.byLength.get(text.length) ?? [];
    for (const known of asLong) if (known.text === text) return known.set;
    try {
      const set = parseJson(text);
      if (set === undefined) return undefined;
      // A copy, since V8 keeps a whole body alive for a slice of it.
      this.byLength.set(text.length, [{ text: structuredClone(text), set }, ...asLong.slice(0, KEPT_OF_A_LENGTH - 1)]);
      return set;
    } catch {
      return undefined;
    }
  }
}
