import { pathKey } from '../fields/path.js';
import { parsePathList } from '../fields/path-parser.js';
import type { Allowance } from '../policy/policy.js';
import { LAST_APPLIED } from '../policy/redaction.js';
import type { RuleId } from '../policy/vocabulary.js';
import type { Area } from '../write/halves.js';
import type { Evidence } from './evidence.js';
import { inMetadata, type Loss } from './losses.js';

export const ALLOW_REMOVAL = 'patchguard.io/allow-removal';

export const RULE_OF: Readonly<Record<Area, RuleId>> = {
  spec: 'spec-clobber',
  status: 'status-drop',
  metadata: 'metadata-clobber',
};

/** Only the write that adds or changes the annotation counts, so one left behind excuses nothing later. */
function annotatedPaths({ scene: { write } }: Evidence): Set<string> {
  const listed = write.incoming.annotation(ALLOW_REMOVAL);
  const isNew = typeof listed === 'string' && listed !== write.stored.annotation(ALLOW_REMOVAL);
  return new Set(isNew ? parsePathList(listed).map(pathKey) : []);
}

function isAnnotated({ path }: Loss, evidence: Evidence): boolean {
  const listed = evidence.know(annotatedPaths);
  return listed.size > 0 && path.some((_step, at) => listed.has(pathKey(path.slice(0, at + 1))));
}

function allowances({ scene }: Evidence, area: Area): Allowance[] {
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
    isAnnotated(loss, evidence) ||
    evidence.know(allowances, loss.area).some(({ paths }) => paths?.covers(loss.path) ?? true)
  );
}

export function undeclaredLosses(evidence: Evidence): Loss[] {
  return evidence.losses.filter((loss) => !isDeclared(loss, evidence));
}
