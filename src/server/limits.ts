/** Two objects of 3 MiB, the most that the API server takes, and room for escapes and the envelope. */
export const MAX_BODY_BYTES = 8 * 2 ** 20;

/** The API server keeps idle connections for 90 s. Closing one sooner would race with its next call. */
export const KEEP_ALIVE_MS = 120_000;
/** For a handshake, and for a request to arrive whole. */
export const SLOW_CLIENT_MS = 10_000;
/** Well inside the above, so that a request which waits on us gets a 503 and is not taken for a slow one. */
export const MAX_WAIT_MS = 5000;

export const MAX_CONNECTIONS = 1024;
/** Small bodies are bounded by the connections alone, at 64 MiB, so that large ones cannot shut them out. */
export const SMALL_BODY_BYTES = 64 * 2 ** 10;
export const MAX_LARGE_BYTES = 16 * MAX_BODY_BYTES;
