import { field } from '../fields/json.js';
import { formatPath, isItem } from '../fields/path.js';
import { undeclaredLosses } from './declared.js';
import { additionsTo, type Evidence, type Fact, rewritesItsList } from './evidence.js';
import { inMetadata, isBlank, type Loss } from './losses.js';
import { isSwitchedOut } from './union.js';
import { type Judge, SILENT, warning } from './verdict.js';

const onlyOneLoss: Fact<void, boolean> = (evidence) =>
  evidence.know(undeclaredLosses).filter((loss) => !isBlank(loss)).length === 1;

/** The list items in which the write sets something, however deep. */
const itemsWrittenTo: Fact<void, Set<string>> = ({ scene }) =>
  new Set(
    scene.effects.sets.flatMap(({ path }) =>
      path.flatMap((step, at) => (isItem(step) ? formatPath(path.slice(0, at + 1)) : [])),
    ),
  );

/** A merge patch that repeats a list item in part looks the same as a strategic one that prunes it. */
function mayRewriteItsItem(loss: Loss, evidence: Evidence): boolean {
  const { policy, writer } = evidence.scene;
  const item = loss.path.findLastIndex(isItem);
  if (!policy.managers.listRewriting(writer.manager) || item < 0 || item === loss.path.length - 1) return false;
  return evidence.know(itemsWrittenTo).has(formatPath(loss.path.slice(0, item + 1)));
}

function isConditionDetail({ path, area }: Loss): boolean {
  return (
    area === 'status' && path.some((step, at) => isItem(step) && path[at - 1] === 'conditions' && at < path.length - 1)
  );
}

const gainsController: Fact<Loss['parent'], boolean> = (evidence, parent) =>
  evidence.know(additionsTo, parent).some(({ after }) => field(after, 'controller') === true);

/** Removals that are how things are normally done. */
export const handOver: Judge = (loss, evidence) => {
  if (isConditionDetail(loss) || isSwitchedOut(loss, evidence)) return SILENT;
  if (inMetadata(loss, 'annotations') && evidence.know(onlyOneLoss)) return SILENT;
  if (inMetadata(loss, 'ownerReferences') && evidence.know(gainsController, loss.parent)) return SILENT;
  const { policy, writer } = evidence.scene;
  if (!policy.managers.interactive(writer.manager) || rewritesItsList(evidence, loss)) return undefined;
  if (mayRewriteItsItem(loss, evidence) && evidence.stake(loss).others.length > 0) {
    return warning('A merge patch replaces a list item whole, with only the fields that it repeats.');
  }
  return SILENT;
};
