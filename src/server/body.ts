import { parseExact } from '../fields/exact-json.js';
import type { Json } from '../fields/json.js';
import { MAX_DEPTH, nestsTooDeep } from '../fields/nesting.js';
import { decode } from '../input/text-file.js';
import { jsonProblem } from '../text/input-error.js';
import { type Review, readReview } from '../write/admission-review.js';
import { RefusedRequest } from './refusal.js';

function parseJson(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw new RefusedRequest('invalid', `the body is not JSON: ${jsonProblem(error)}`);
  }
}

export function readBody(body: unknown): Review {
  if (!Buffer.isBuffer(body) || body.length === 0) throw new RefusedRequest('invalid', 'the body is empty');
  if (nestsTooDeep(body)) throw new RefusedRequest('too_deep', `the body nests deeper than the limit of ${MAX_DEPTH}`);
  const text = decode(body);
  if (text === undefined) throw new RefusedRequest('invalid', 'the body is not UTF-8 text');
  return readReview(parseJson(text), () => parseExact(text));
}
