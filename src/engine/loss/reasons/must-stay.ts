import { field, isObject } from '../../fields/json.js';
import { Locator } from '../../fields/keyed-list.js';
import { lineage, pathKey } from '../../fields/path.js';
import { areaOf } from '../../write/halves.js';
import type { Mark } from '../../write/marks.js';
import type { Evidence } from '../evidence.js';
import { isOutOfReach, type Loss } from '../loss.js';
import { error, type Reason } from '../reason.js';

/** Whether a loss is one that the mark forbids. */
function bindingOf(mark: Mark, evidence: Evidence, standing: readonly Loss[]): (loss: Loss) => boolean {
  const marked = new Set(mark.paths.map(pathKey));
  const aboveMarked = new Set(mark.paths.flatMap(lineage));
  const touches = (loss: Loss): boolean =>
    aboveMarked.has(pathKey(loss.path)) ||
    (!evidence.isBlank(loss) && lineage(loss.path).some((key) => marked.has(key)));
  // A user who has since set the value is its owner now. A write that names nobody may be any of its managers'.
  const { manager } = evidence.write.writer;
  const writers = (loss: Loss): string[] =>
    manager
      ? [manager]
      : [mark.manager, ...evidence.ownersOf(loss).owners.filter((owner) => evidence.roles.isKin(owner))];
  if (!mark.own) return (loss) => touches(loss) && !evidence.isOwnAs(writers(loss), loss);

  // An owner may remove its values one by one. Only to lose them all again is the same accident.
  const lost = new Set(standing.map(({ path }) => pathKey(path)));
  const lostBeneath = new Set(standing.flatMap(({ path }) => lineage(path)));
  const locator = new Locator();
  const spared = mark.paths.filter(
    (path) =>
      !lostBeneath.has(pathKey(path)) &&
      !lineage(path).some((key) => lost.has(key)) &&
      locator.valueAt(evidence.write.update.before, path) !== undefined,
  );
  const sparedAreas = new Set(spared.map(areaOf));
  return (loss) => touches(loss) && !sparedAreas.has(loss.area);
}

/** A controller's next reconcile loses the same values, and by then sets nothing, so only a mark tells. */
function isRepeated(loss: Loss, evidence: Evidence, standing: readonly Loss[]): boolean {
  const { stored, update } = evidence.write;
  const binds = (mark: Mark): boolean =>
    mark.user === update.user &&
    mark.version === update.version &&
    evidence.remember('binding', mark, () => bindingOf(mark, evidence, standing))(loss);
  return !isOutOfReach(loss) && stored.marks.all.some(binds);
}

/** The API server would answer with a bare 422, which names the field and not the write that dropped it. */
function isRequired({ path, how, parent }: Loss, { write: { shape, progress, update } }: Evidence): boolean {
  const isNull = isObject(parent.after) && parent.after[String(path.at(-1))] === null;
  // A write that was accepted broke no requirement, and a built-in kind writes an empty required list as null.
  if (progress !== 'proposed' || how !== 'removed' || isNull) return false;
  const goesWithOptionalTop = field(update.after, String(path[0])) === undefined && !shape.isRequired(path.slice(0, 1));
  return shape.isRequired(path) && !goesWithOptionalTop;
}

/** Some values must stay whoever owns them. Nothing here is a guess. */
export const mustStay: Reason = (loss, evidence, standing) => {
  if (loss.isProtected) return error('protected', 'The policy protects {path}.');
  if (isRequired(loss, evidence)) return error('required', 'The schema requires {path}.');
  return isRepeated(loss, evidence, standing)
    ? error('repeated', 'This user lost it before, and it was put back.')
    : undefined;
};
