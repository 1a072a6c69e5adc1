/** Two objects of 3 MiB, the most that the API server takes, and room for escapes and the envelope. */
export const MAX_BODY_BYTES = 8 * 2 ** 20;

/** The API server keeps idle connections for 90 s. Closing one sooner would race with its next call. */
export const KEEP_ALIVE_MS = 120_000;
/** For a handshake, and for a request to arrive whole. */
export const SLOW_CLIENT_MS = 10_000;
export const MAX_CONNECTIONS = 2048;

/** Bodies are counted in two classes, so that a few large ones cannot shut out the many small ones. */
export const SMALL_BODY_BYTES = 128 * 2 ** 10;
export const MAX_SMALL_BODIES = 512;
export const MAX_LARGE_BYTES = 16 * MAX_BODY_BYTES;
