import { InputError } from '../../engine/text/input-error.js';
import type { Refusal } from '../sinks/metrics.js';
import { MAX_BODY_BYTES } from './limits.js';

const STATUS: Readonly<Record<Refusal, number>> = {
  invalid: 400,
  too_deep: 400,
  too_large: 413,
  timed_out: 408,
  overloaded: 503,
};

/** A request that gets an HTTP error in place of a verdict. The API server then follows its failurePolicy. */
export class RefusedRequest extends Error {
  readonly reason: Refusal;
  readonly status: number;

  constructor(reason: Refusal, message: string) {
    super(message);
    this.reason = reason;
    this.status = STATUS[reason];
  }
}

/** Undefined for an error that is no fault of the request. */
export function asRefusal(error: unknown): RefusedRequest | undefined {
  if (error instanceof RefusedRequest) return error;
  if (error instanceof InputError) return new RefusedRequest('invalid', error.message);
  const {
    statusCode = 500,
    code = '',
    message = '',
  } = error as { statusCode?: number; code?: string; message?: string };
  if (statusCode === 413)
    return new RefusedRequest('too_large', `the body is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB`);
  if (code === 'ECONNRESET') return new RefusedRequest('timed_out', 'the body did not arrive');
  return statusCode < 500 ? new RefusedRequest('invalid', message) : undefined;
}
