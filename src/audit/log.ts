import { type Logger, pino } from 'pino';

const BUFFER_BYTES = 4 * 2 ** 20;

export type Output = ReturnType<typeof pino.destination>;

/** A standard stream that never blocks a request: when its reader stalls, lines past a bounded buffer are dropped. */
export function openOutput(descriptor: 1 | 2, onDrop: () => void = () => {}): Output {
  return pino
    .destination({ dest: descriptor, sync: false, maxLength: BUFFER_BYTES })
    .on('drop', onDrop)
    .on('error', onDrop);
}

export function closeOutput(output: Output): Promise<void> {
  return new Promise((resolve) => output.once('close', resolve).once('error', resolve).end());
}

/** The process's own log. It goes to standard error, so that standard output holds findings alone. */
export function createLog(output: Output): Logger {
  return pino(
    { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    output,
  );
}

/** Logs a problem at most once a minute, so that one which recurs with every write cannot flood the log. */
export function throttled(log: Logger): (message: string, details: object) => void {
  const lastLogged = new Map<string, number>();
  return (message, details) => {
    if (Date.now() - (lastLogged.get(message) ?? 0) < 60_000) return;
    lastLogged.set(message, Date.now());
    log.error(details, message);
  };
}
