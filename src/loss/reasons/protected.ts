import { field, isObject } from '../../fields/json.js';
import { error, type Reason } from '../reason.js';

/** Some values must stay whoever owns them. */
export const protectedPath: Reason = {
  name: 'protected',
  mayBeInvalid: true,
  judge: () => (loss) => (loss.isProtected ? error('The policy protects {path}.') : undefined),
};

/** The API server would answer with a bare 422, which names the field and not the write that dropped it. */
export const required: Reason = {
  name: 'required',
  mayBeInvalid: true,
  judge:
    ({ write: { shape, progress, update } }) =>
    ({ path, how, parent }) => {
      const isNull = isObject(parent.after) && parent.after[String(path.at(-1))] === null;
      // A write that was accepted broke no requirement, and a built-in kind writes an empty required list as null.
      if (progress !== 'proposed' || how !== 'removed' || isNull) return undefined;
      const top = path.slice(0, 1);
      const goesWithOptionalTop = field(update.after, String(path[0])) === undefined && !shape.isRequired(top);
      return shape.isRequired(path) && !goesWithOptionalTop ? error('The schema requires {path}.') : undefined;
    },
};
