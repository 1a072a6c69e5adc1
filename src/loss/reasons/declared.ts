import { lineage, pathKey } from '../../fields/path.js';
import { parsePathList } from '../../fields/path-parser.js';
import { LAST_APPLIED } from '../../policy/masking.js';
import { ALLOW_REMOVAL, LOSS_RULE_OF } from '../../policy/vocabulary.js';
import { once } from '../../text/collections.js';
import { type Area, hasStatusEntry } from '../../write/halves.js';
import type { Write } from '../../write/write.js';
import { inMetadata, type Loss } from '../loss.js';
import { excuse, type Reason } from '../reason.js';

/** Only the write that adds or changes the annotation counts, so one left behind excuses nothing later. */
function annotatedPaths({ stored, incoming }: Write): Set<string> {
  const listed = incoming.annotation(ALLOW_REMOVAL);
  const isNew = typeof listed === 'string' && listed !== stored.annotation(ALLOW_REMOVAL);
  return new Set(isNew ? parsePathList(listed).map(pathKey) : []);
}

/** A tool's own bookkeeping, or a controller's note that it wrote with its status and will write again. */
function isBookkeeping(loss: Loss, { stored }: Write): boolean {
  if (!inMetadata(loss, 'annotations')) return false;
  const { entries } = stored.ownership.at(loss.path);
  return loss.path[2] === LAST_APPLIED || loss.path[2] === ALLOW_REMOVAL || hasStatusEntry(entries);
}

/** The policy or the write itself says that the loss is meant. */
export const declared: Reason = excuse('declared', ({ write, policy, roles }) => {
  const onlyComputesDiff = write.update.dryRun && roles.bears('dryRun');
  const annotated = annotatedPaths(write);
  const allowsIn = once((area: Area) => policy.allows(LOSS_RULE_OF[area], write.update, () => write.writer.manager));
  return (loss) =>
    onlyComputesDiff ||
    (write.terminating && inMetadata(loss, 'finalizers')) ||
    (loss.area === 'metadata' && roles.bears('moving')) ||
    isBookkeeping(loss, write) ||
    (annotated.size > 0 && lineage(loss.path).some((key) => annotated.has(key))) ||
    allowsIn(loss.area)([loss]);
});

/** With a status subresource, a main write cannot touch status: the API server cleared it by itself. */
export const serverSide: Reason = excuse(
  'server-side',
  ({ write: { update, stored } }) =>
    (loss) =>
      loss.area === 'status' && update.subresource === '' && hasStatusEntry(stored.entries),
);
