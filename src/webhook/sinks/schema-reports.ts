import type { Logger } from 'pino';
import { listed } from '../../engine/text/phrases.js';
import type { SchemaListener } from '../../io/schemas/schema-store.js';
import { throttled } from './log.js';
import type { Metrics } from './metrics.js';

const MISSING = 'schemas are missing, so fewer losses are seen';

/** Says in metrics and in the log which schemas a replica has. */
export function schemaReports(metrics: Metrics, log: Logger): SchemaListener {
  const complain = throttled(log);
  let logged: number | undefined;
  return {
    refreshed({ kinds, missing }) {
      metrics.schemaKinds.set(kinds);
      metrics.schemasMissing.set(missing.length);
      if (kinds !== logged) log.info({ kinds }, 'schemas loaded');
      logged = kinds;
      if (missing.length > 0) complain(MISSING, { cause: `none for ${listed(missing)}` });
    },
    failed(cause, hasLastGood) {
      metrics.reloadFailures.inc({ what: 'schemas' });
      complain(hasLastGood ? 'the last good schemas stay in use' : MISSING, { cause });
    },
  };
}
