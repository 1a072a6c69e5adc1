import { randomInt } from 'node:crypto';
import { field, isObject, type Json } from '../../engine/fields/json.js';
import { endOfBrackets, parseJson } from '../../engine/fields/json-text.js';
import { managedFieldsOf } from '../../engine/fields/managed-fields.js';

/** Pieces are replaced by numbers from this one up, which no review holds in their place. */
const FIRST_STAND_IN = randomInt(2 ** 20, 2 ** 29);
const MAX_CHARACTERS_A_KEY = 256 * 1024;
/** A longer review would push out the pieces of many usual ones. */
const MAX_REVIEW = 128 * 1024;

/** A class, since V8 takes to making an object literal in the old generation, where it keeps a dead value alive. */
class Piece {
  readonly text: string;
  readonly value: Json;

  constructor(text: string, value: Json) {
    this.text = text;
    this.value = value;
  }
}

interface Place {
  /** How deep the key's values lie in a review. */
  readonly depth: number;
  readonly maxPieces: number;
}

/** The latest values of one key, most recent first. Comparing a few texts is far quicker than hashing one. */
class Shelf {
  private readonly pieces: Piece[] = [];
  private readonly place: Place;
  private characters = 0;

  constructor(place: Place) {
    this.place = place;
  }

  /** The map that opens at `start`. Undefined where it nests too deep. */
  pieceAt(review: string, start: number): Piece | undefined {
    const { pieces } = this;
    // No map's text begins with all of another's, so a known one is found without looking for its end.
    const at = pieces.findIndex(
      ({ text }) => review[start + text.length - 1] === '}' && review.slice(start, start + text.length) === text,
    );
    if (at === 0) return pieces[0];
    const piece = at < 0 ? this.read(review, start) : pieces.splice(at, 1)[0];
    if (piece) pieces.unshift(piece);
    while (pieces.length > this.place.maxPieces || this.characters > MAX_CHARACTERS_A_KEY)
      this.characters -= pieces.pop()?.text.length ?? 0;
    return piece;
  }

  private read(review: string, start: number): Piece | undefined {
    const end = endOfBrackets(review, start);
    if (end === undefined) return undefined;
    // V8 keeps a whole body alive for a slice of it. Joining the slice to other text copies it.
    const text = ` ${review.slice(start, end)}`.slice(1);
    const value = parseJson(text, this.place.depth);
    if (value === undefined) return undefined;
    this.characters += text.length;
    return new Piece(text, value);
  }
}

/**
 * Most of a review was seen a moment ago: a write leaves either spec or status alone, and objects of one kind share a
 * few field sets. So these are cut out of the text, and each is parsed once. Reviews share the results, and must not
 * change them.
 */
export class PieceCache {
  private readonly shelves = new Map([
    ['spec', new Shelf({ depth: 4, maxPieces: 16 })],
    ['status', new Shelf({ depth: 4, maxPieces: 16 })],
    ['fieldsV1', new Shelf({ depth: 7, maxPieces: 64 })],
  ]);
  private readonly opening = new RegExp(`"(${[...this.shelves.keys()].join('|')})":(?=\\{)`, 'g');

  /** What `parseJson` gives for the same text. */
  parse(text: string): Json | undefined {
    return (text.length <= MAX_REVIEW ? this.parseInPieces(text) : undefined) ?? parseJson(text);
  }

  private parseInPieces(text: string): Json | undefined {
    const values: Json[] = [];
    let rest = '';
    let from = 0;
    for (;;) {
      this.opening.lastIndex = from;
      const key = this.opening.exec(text)?.[1];
      if (!key) break;
      const start = this.opening.lastIndex;
      const piece = this.shelves.get(key)?.pieceAt(text, start);
      if (!piece) return undefined;
      // The space keeps what follows from becoming part of the number.
      rest += `${text.slice(from, start)}${FIRST_STAND_IN + values.push(piece.value) - 1} `;
      from = start + piece.text.length;
    }
    const review = parseJson(rest + text.slice(from));
    // An object may embed another outside its spec and status.
    return putBack(values, review) === values.length ? review : undefined;
  }
}

/** Replaces the stand-ins that are in the usual places, and counts them. */
function putBack(values: readonly Json[], review: Json | undefined): number {
  let count = 0;
  const replace = (holder: Json | undefined, key: string): void => {
    if (!isObject(holder) || typeof holder[key] !== 'number') return;
    const value = values[holder[key] - FIRST_STAND_IN];
    if (value === undefined) return;
    holder[key] = value;
    count++;
  };
  for (const key of ['object', 'oldObject']) {
    const object = field(field(review, 'request'), key);
    replace(object, 'spec');
    replace(object, 'status');
    for (const entry of managedFieldsOf(object)) replace(entry, 'fieldsV1');
  }
  return count;
}
