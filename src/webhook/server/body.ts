import type { Json } from '../../engine/fields/json.js';
import { MAX_DEPTH } from '../../engine/fields/json-text.js';
import { type Review, readReview } from '../../engine/write/admission-review.js';
import { decode } from '../../io/input/text-file.js';
import { PieceCache } from './piece-cache.js';
import { RefusedRequest } from './refusal.js';

const pieces = new PieceCache();

function parseBody(text: string): Json | undefined {
  try {
    return pieces.parse(text);
  } catch {
    // The parser's own message quotes the body, which may hold secrets.
    throw new RefusedRequest('invalid', 'the body is not JSON');
  }
}

export function readBody(body: unknown): Review {
  if (!Buffer.isBuffer(body) || body.length === 0) throw new RefusedRequest('invalid', 'the body is empty');
  const text = decode(body);
  if (text === undefined) throw new RefusedRequest('invalid', 'the body is not UTF-8 text');
  const review = parseBody(text);
  if (review === undefined)
    throw new RefusedRequest('too_deep', `the body nests deeper than the limit of ${MAX_DEPTH}`);
  return readReview(review);
}
