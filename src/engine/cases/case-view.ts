import type { Severity } from '../policy/vocabulary.js';
import type { Case, CaseState } from './case.js';
import { patternsOf } from './case-paths.js';
import type { CommandLines } from './command-lines.js';
import type { Outcomes } from './counting.js';

/** A case as every output has it, and the shape of `cases --output json`. */
export interface CaseView
  extends Pick<Case, 'id' | 'user' | 'group' | 'kind' | 'rule' | 'objects' | 'openObjects'>,
    Readonly<Outcomes> {
  readonly state: CaseState;
  readonly open: boolean;
  readonly severity: Severity;
  readonly findings: number;
  readonly writes: number;
  readonly wouldDeny: number;
  readonly paths: readonly string[];
  readonly openPaths: readonly string[];
  readonly owners: readonly string[];
  readonly managers: readonly string[];
  readonly clusters: readonly string[];
  readonly firstTime: string;
  readonly time: string;
  /** The id of the finding that shows it best. */
  readonly finding: string;
  readonly commands: ReturnType<CommandLines['forCase']>;
}

export function viewOf(found: Case, lines?: CommandLines): CaseView {
  const { id, user, group, kind, rule, severity, objects, openObjects, paths, few } = found;
  const { findings, caseWrites: writes, wouldDeny, wouldAlsoDeny, denied, repaired } = found.amounts;
  return {
    id,
    user,
    group,
    kind,
    rule,
    state: found.state,
    open: found.isOpen,
    severity,
    objects,
    openObjects,
    findings,
    writes,
    wouldDeny,
    wouldAlsoDeny,
    denied,
    repaired,
    paths: patternsOf(paths.all),
    openPaths: patternsOf(paths.open),
    owners: few.owners,
    managers: few.managers,
    clusters: [...found.clusters].sort(),
    firstTime: new Date(found.first).toISOString(),
    time: new Date(found.last).toISOString(),
    finding: found.sample.id,
    commands: lines?.forCase(found) ?? {},
  };
}
