import { field, isObject } from '../../fields/json.js';
import type { Evidence } from '../evidence.js';
import type { Loss } from '../loss.js';
import { error, type Reason } from '../reason.js';

/** The API server would answer with a bare 422, which names the field and not the write that dropped it. */
function isRequired({ path, how, parent }: Loss, { write: { shape, progress, update } }: Evidence): boolean {
  const isNull = isObject(parent.after) && parent.after[String(path.at(-1))] === null;
  // A write that was accepted broke no requirement, and a built-in kind writes an empty required list as null.
  if (progress !== 'proposed' || how !== 'removed' || isNull) return false;
  const goesWithOptionalTop = field(update.after, String(path[0])) === undefined && !shape.isRequired(path.slice(0, 1));
  return shape.isRequired(path) && !goesWithOptionalTop;
}

/** Some values must stay whoever owns them. Nothing here is a guess. */
export const mustStay: Reason = (loss, evidence) => {
  if (loss.isProtected) return error('protected', 'The policy protects {path}.');
  return isRequired(loss, evidence) ? error('required', 'The schema requires {path}.') : undefined;
};
