import { startsWith } from '../../fields/path.js';
import { parsePathList } from '../../fields/path-parser.js';
import { LAST_APPLIED } from '../../policy/redaction.js';
import type { RuleId } from '../../policy/vocabulary.js';
import type { Area } from '../../write/halves.js';
import type { Evidence } from './evidence.js';
import { inMetadata, type Loss } from './losses.js';

export const ALLOW_REMOVAL = 'patchguard.io/allow-removal';

export const RULE_OF: Readonly<Record<Area, RuleId>> = {
  spec: 'spec-clobber',
  status: 'status-drop',
  metadata: 'metadata-clobber',
};

const MAX_DECLARED_PATHS = 1000;

/** Only the write that adds or changes the annotation counts, so one left behind excuses nothing later. */
function annotatedPaths({ scene: { write } }: Evidence) {
  const listed = write.incoming.annotation(ALLOW_REMOVAL);
  if (typeof listed !== 'string' || listed === write.stored.annotation(ALLOW_REMOVAL)) return [];
  return parsePathList(listed).slice(0, MAX_DECLARED_PATHS);
}

function allowances({ scene }: Evidence, area: Area) {
  return scene.policy.allowances(RULE_OF[area], scene.write.update, scene.writer.manager);
}

/** The policy or the write itself says that this loss is meant. */
export function isDeclared(loss: Loss, evidence: Evidence): boolean {
  const { scene } = evidence;
  return (
    (scene.write.update.dryRun && scene.isMarked('dryRun')) ||
    (scene.write.terminating && inMetadata(loss, 'finalizers')) ||
    (loss.area === 'metadata' && scene.isMarked('moving')) ||
    (inMetadata(loss, 'annotations') && (loss.path[2] === LAST_APPLIED || loss.path[2] === ALLOW_REMOVAL)) ||
    evidence.know(annotatedPaths).some((path) => startsWith(loss.path, path)) ||
    evidence.know(allowances, loss.area).some(({ paths }) => paths?.covers(loss.path) ?? true)
  );
}

export function undeclaredLosses(evidence: Evidence): Loss[] {
  return evidence.losses.filter((loss) => !isDeclared(loss, evidence));
}
