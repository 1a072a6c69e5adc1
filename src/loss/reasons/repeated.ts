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
  // A user who has since set the value is its owner now.
  if (!mark.own)
    return (loss) => touches(loss) && !evidence.isOwnAs([evidence.write.writer.manager || mark.manager], loss);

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

/**
 * A controller's next reconcile loses the same values, and by then its own change is stored, so the write sets
 * nothing and looks harmless. The mark that the repair or the restore left says that it is not.
 */
export const repeated: Reason = {
  name: 'repeated',
  judge(evidence, standing) {
    const { stored, update } = evidence.write;
    const marks = stored.marks.all.filter(({ user, version }) => user === update.user && version === update.version);
    const bindings = marks.map((mark) => bindingOf(mark, evidence, standing));
    return (loss) =>
      !isOutOfReach(loss) && bindings.some((binds) => binds(loss))
        ? error('This user lost it before, and it was put back.')
        : undefined;
  },
};
