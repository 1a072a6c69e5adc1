import { type DestinationStream, type Logger, pino } from 'pino';

/** The process's own log. It goes to standard error, so that standard output holds findings alone. */
export function createLog(output: DestinationStream): Logger {
  return pino(
    { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    output,
  );
}

export type Complain = (message: string, details: object) => void;

/** Logs a problem at most once a minute, so that one which recurs with every write cannot flood the log. */
export function throttled(log: Logger): Complain {
  const lastLogged = new Map<string, number>();
  return (message, details) => {
    if (Date.now() - (lastLogged.get(message) ?? 0) < 60_000) return;
    lastLogged.set(message, Date.now());
    log.error(details, message);
  };
}
