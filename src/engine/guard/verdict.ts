import type { PatchOperation } from '../fields/json-patch.js';
import { pathKey } from '../fields/path.js';
import { type Action, type Finding, type LostValues, sentence } from '../findings/finding.js';
import { attemptOf, toFinding } from '../findings/record.js';
import type { Mode, RuleId } from '../policy/vocabulary.js';
import { isFact } from '../policy/vocabulary.js';
import { neutralise, repairLosses } from '../repair/repair.js';
import type { DraftFinding } from '../rules/rule.js';
import type { WriteContext } from '../rules/write-context.js';
import { clip } from '../text/phrases.js';
import { type Response, SEEN_AT, type SeenAt } from './response.js';

export interface Fault {
  /** The rule that threw, or `engine`. */
  readonly source: string;
  readonly error: unknown;
}

export interface Verdict {
  /** Why the write is denied. Undefined where it is allowed. */
  readonly denial?: string;
  readonly patch?: readonly PatchOperation[];
  readonly warnings: readonly string[];
  readonly findings: readonly Finding[];
  /** Findings to count and not to log, since a `write-loop` finding speaks for them. */
  readonly summedUp: readonly Finding[];
  /** Those of `findings` that happen all the time in a healthy cluster. */
  readonly routine: readonly Finding[];
  /** For the store alone: the lost values of those findings that mask some. */
  readonly exact?: ReadonlyMap<Finding, LostValues | undefined>;
  /** The same for each of the API server's tries at one write. */
  readonly attempt?: number;
  readonly faults: readonly Fault[];
}

export const NOTHING_TO_SAY: Verdict = { warnings: [], findings: [], summedUp: [], routine: [], faults: [] };

/** A finding with the response that it calls for. */
export interface Handling {
  readonly rule: RuleId;
  readonly seen: DraftFinding;
  readonly response: Response;
  readonly wouldDeny: boolean;
  readonly summedUp: boolean;
  readonly isRoutine: boolean;
}

/** What a guard says of where it runs. */
export interface ReplicaFlags {
  readonly cluster?: string;
  /** What the command that a denial names needs after the finding's id. */
  readonly allowFlags?: string;
}

export interface Call {
  readonly seenAt: SeenAt;
  readonly now: number;
  /** Its findings will be kept, so a command can look them up. */
  readonly isRecorded: boolean;
}

// Past 4,096 characters the API server cuts every warning to 256, and both hooks may warn.
const WARNING_BYTES = 2000;

function outcomeText({ action, wouldDeny }: Finding, { response, seen }: Handling): string {
  // The API server validates after this hook, so nothing here can say that the write will land.
  if (action === 'repaired') return 'The lost values were put back into this request.';
  if (action === 'denied') return response === 'repair' && isFact(seen.reason) ? 'This write cannot be repaired.' : '';
  return wouldDeny ? 'Enforce mode would deny this.' : '';
}

/**
 * Carries out the responses to one write. A denial outranks a repair. Only what must stay calls for a repair, so a
 * guess by itself is denied, as is a repair that fails.
 */
export function decide(
  context: WriteContext,
  items: readonly Handling[],
  mode: Mode,
  call: Call,
  install: ReplicaFlags,
): Omit<Verdict, 'faults'> {
  const { write, policy } = context;
  const blocks = ({ response, seen }: Handling): boolean =>
    response === 'deny' || (response === 'repair' && seen.losses !== undefined);
  const blocking = items.filter(blocks);
  const mayRepair =
    blocking.every(({ response }) => response === 'repair') && blocking.some(({ seen }) => isFact(seen.reason));
  const repair = mayRepair ? repairLosses(write, policy) : undefined;
  const isDenied = blocking.length > 0 && !repair;
  const isNoOp = blocking.length === 0 && items.some(({ response }) => response === 'repair');
  const patch = isNoOp ? neutralise(write) : repair?.patch;
  const actionOf = (item: Handling): Action => {
    const { losses } = item.seen;
    // A denied write takes nothing away, whichever of its losses stopped it.
    if (isDenied) return blocks(item) || losses ? 'denied' : 'logged';
    if (!patch) return 'logged';
    const isPutBack = losses?.every(({ path }) => repair?.paths.has(pathKey(path)));
    return (isPutBack ?? item.response === 'repair') ? 'repaired' : 'logged';
  };

  const findings: Finding[] = [];
  const summedUp: Finding[] = [];
  const routine: Finding[] = [];
  const exact = new Map<Finding, LostValues | undefined>();
  const denials: string[] = [];
  const warnings: string[] = [];
  for (const item of items) {
    const { rule, seen, wouldDeny } = item;
    if (seen.mayBeUndone && !SEEN_AT[call.seenAt].isLast) continue;
    const outcome = { rule, wouldDeny, cluster: install.cluster, mode, action: actionOf(item) };
    const { finding, exact: values } = toFinding(context, seen, outcome, call.now);
    (item.summedUp ? summedUp : findings).push(finding);
    exact.set(finding, values);
    if (item.isRoutine) routine.push(finding);
    const text = sentence(finding, outcomeText(finding, item));
    const wayOut = call.isRecorded ? ` To allow it: patchguard allow ${finding.id}${install.allowFlags ?? ''}` : '';
    if (isDenied && blocks(item)) denials.push(text + wayOut);
    else if (item.response === 'warn' || (finding.action === 'repaired' && seen.losses)) warnings.push(text);
  }
  return {
    denial: isDenied ? denials.join(' ') : undefined,
    patch: patch?.length ? patch : undefined,
    warnings: warnings.map((text) => clip(text, Math.floor(WARNING_BYTES / warnings.length))),
    findings,
    summedUp,
    routine,
    exact,
    attempt: findings.length > 0 ? attemptOf(context) : undefined,
  };
}
