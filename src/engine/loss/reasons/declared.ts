import { lineage, pathKey } from '../../fields/path.js';
import { parsePathList } from '../../fields/path-parser.js';
import type { RuleId } from '../../policy/vocabulary.js';
import { ALLOW_REMOVAL, LAST_APPLIED, REMOVAL_RULE_OF } from '../../policy/vocabulary.js';
import { hasStatusEntry } from '../../write/halves.js';
import type { Write } from '../../write/write.js';
import type { Evidence } from '../evidence.js';
import { inMetadata, type Loss } from '../loss.js';
import { type Reason, SILENT } from '../reason.js';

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
export function isDeclared(loss: Loss, evidence: Evidence, rule: RuleId): boolean {
  const { write, policy, roles } = evidence;
  const annotated = evidence.remember('annotated', write, annotatedPaths);
  const allows = evidence.remember('allows', rule, () => policy.allows(rule, write.update, () => write.writer.manager));
  return (
    (write.update.dryRun && roles.bears('dryRun')) ||
    (annotated.size > 0 && lineage(loss.path).some((key) => annotated.has(key))) ||
    allows([loss])
  );
}

/** It is declared, or routine. */
export const declared: Reason = (loss, evidence) => {
  const { write, roles } = evidence;
  const { update, stored } = write;
  const isMeant =
    (write.terminating && inMetadata(loss, 'finalizers')) ||
    (loss.area === 'metadata' && roles.bears('moving')) ||
    // With a status subresource, a main write cannot touch status: the API server cleared it by itself.
    (loss.area === 'status' && update.subresource === '' && hasStatusEntry(stored.entries)) ||
    isBookkeeping(loss, write) ||
    isDeclared(loss, evidence, REMOVAL_RULE_OF[loss.area]);
  return isMeant ? SILENT : undefined;
};
