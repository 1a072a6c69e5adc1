import { field, type Json, listField, textField } from '../../engine/fields/json.js';
import { messageOf } from '../../engine/text/input-error.js';
import { clip, printable } from '../../engine/text/phrases.js';
import { withoutTokens } from './hook-path.js';

/** An answer other than success. The library's own exception quotes the body, which may hold values, in its message. */
export class ApiError extends Error {
  readonly code: number;
  readonly body: string;

  constructor(code: number, body: string) {
    super(`HTTP ${code}`);
    this.code = code;
    this.body = body;
  }
}

/** The HTTP status of a failed call, or undefined where no answer came. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'number' ? error.code : undefined;
}

/** For `catch`: an object that is not there reads as undefined. */
export function unlessGone(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

function answerOf(error: unknown): Json | undefined {
  try {
    return error instanceof Error && 'body' in error ? (JSON.parse(String(error.body)) as Json) : undefined;
  } catch {
    return undefined; // a proxy's error page
  }
}

/** The token that a 410 gives, to go on with a listing that has expired. */
export function continuationOf(error: unknown): string {
  return statusOf(error) === 410 ? textField(field(answerOf(error), 'metadata'), 'continue') : '';
}

/** The fields that the API server found invalid, each with the sort of fault and without its value. */
export function causesOf(error: unknown): string[] {
  const causes = listField(field(answerOf(error), 'details'), 'causes');
  return causes.map((cause) => printable(`${textField(cause, 'field')} ${textField(cause, 'reason')}`.trim()));
}

/** The API server's own words, without the rest of its answer. */
export function explainApiError(error: unknown): string {
  const answered = error instanceof Error && 'body' in error;
  const text = answered ? `HTTP ${statusOf(error)} ${textField(answerOf(error), 'message')}` : messageOf(error);
  return clip(printable(withoutTokens(text.trim())), 500);
}
