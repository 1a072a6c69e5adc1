import { type Json, textField } from '../fields/json.js';
import { messageOf } from '../text/input-error.js';
import { clip, printable } from '../text/phrases.js';

/** An answer other than success, in the shape of the client library's own exception. */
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

function statusMessage(body: unknown): string {
  try {
    return textField(JSON.parse(String(body)) as Json, 'message');
  } catch {
    return ''; // a proxy's error page
  }
}

/** The API server's own words, without the headers and body that the client's exception quotes. */
export function explainApiError(error: unknown): string {
  const answered = error instanceof Error && 'body' in error;
  const text = answered ? `HTTP ${statusOf(error)} ${statusMessage(error.body)}` : messageOf(error);
  return clip(printable(text.trim()), 500);
}
