import { type DestinationStream, pino } from 'pino';
import { FINDING_SCHEMA, type Finding } from '../findings/finding.js';

/** Writes each finding as one JSON line to all of `outputs`. */
export function findingsLog(outputs: readonly DestinationStream[]): (finding: Finding) => void {
  const logger = pino(
    {
      base: null,
      timestamp: false,
      formatters: { level: () => ({ schema: FINDING_SCHEMA }) },
      // A value that holds a bigint takes pino's fallback serialiser, which would otherwise cut it short.
      depthLimit: Number.MAX_SAFE_INTEGER,
      edgeLimit: Number.MAX_SAFE_INTEGER,
    },
    {
      write(line) {
        for (const output of outputs) output.write(line);
      },
    },
  );
  return ({ schema: _written, ...finding }) => logger.info(finding);
}
