import { parseExact } from '../fields/exact-json.js';
import type { Json } from '../fields/json.js';
import { MAX_DEPTH, parseWithinDepth } from '../fields/nesting.js';
import { decode } from '../input/text-file.js';
import { jsonProblem } from '../text/input-error.js';
import { type Review, readReview } from '../write/admission-review.js';
import { RefusedRequest } from './refusal.js';

function parseJson(text: string): Json | undefined {
  try {
    return parseWithinDepth(text);
  } catch (error) {
    throw new RefusedRequest('invalid', `the body is not JSON: ${jsonProblem(error)}`);
  }
}

export function readBody(body: unknown): Review {
  if (!Buffer.isBuffer(body) || body.length === 0) throw new RefusedRequest('invalid', 'the body is empty');
  const text = decode(body);
  if (text === undefined) throw new RefusedRequest('invalid', 'the body is not UTF-8 text');
  const review = parseJson(text);
  if (review === undefined)
    throw new RefusedRequest('too_deep', `the body nests deeper than the limit of ${MAX_DEPTH}`);
  return readReview(review, () => parseExact(text));
}
