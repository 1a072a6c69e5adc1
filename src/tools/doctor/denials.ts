import type { Case } from '../../engine/cases/case.js';
import type { Json } from '../../engine/fields/json.js';
import { counted } from '../../engine/text/phrases.js';
import { flagOf } from './install.js';
import { failed, note, type Outcome, ok, unknown } from './outcome.js';

/** From the namespaces of the store and of the decisions. */
export type CaseReader = (store: string, policies: string | undefined) => Promise<Case[]>;

const SHOWN = 10;

/** A controller that is denied on every pass does no work, and its own log may be all that says so. */
export async function denials(deployment: Json | undefined, casesIn: CaseReader): Promise<Outcome> {
  if (!deployment) return unknown('there is no Deployment to say where the findings are');
  const store = flagOf(deployment, 'store');
  if (!store) return note('the store is off, so only the log and the metrics tell of them');
  const blocking = (await casesIn(store, flagOf(deployment, 'policies'))).filter(({ state }) => state === 'blocking');
  if (blocking.length === 0) return ok('no case is blocking');
  return failed(
    `${counted(blocking.length, 'case is', 'cases are')} blocking, so a controller may be stuck`,
    'These were denied in the last ten minutes:',
    ...blocking.slice(0, SHOWN).map(({ id, user, kind }) => `${user} on ${kind}: patchguard explain ${id}`),
  );
}
