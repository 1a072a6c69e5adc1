import type { PatchOperation } from '../fields/json-patch.js';
import { type Action, type Finding, type LostValues, sentence } from '../findings/finding.js';
import { attemptOf, exactValues, toFinding } from '../findings/record.js';
import type { Mode, RuleId } from '../policy/vocabulary.js';
import { tendMarks } from '../repair/marks.js';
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
export interface Install {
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

function repairPatch({ evidence, write }: WriteContext, repairs: readonly Handling[]): PatchOperation[] | undefined {
  const losses = repairs.flatMap(({ seen }) => seen.losses ?? []);
  return losses.length > 0 ? repairLosses(evidence, losses) : neutralise(write);
}

function outcomeText({ action, wouldDeny }: Finding, { response }: Handling): string {
  // The API server validates after this hook, so nothing here can say that the write will land.
  if (action === 'repaired') return 'The lost values were put back into this request.';
  if (action === 'denied') return response === 'repair' ? 'This write cannot be repaired.' : '';
  return wouldDeny ? 'Enforce mode would deny this.' : '';
}

/** Carries out the responses to one write: a denial outranks a repair, and a repair that fails is a denial. */
export function decide(
  context: WriteContext,
  items: readonly Handling[],
  mode: Mode,
  call: Call,
  install: Install,
): Omit<Verdict, 'faults'> {
  const { seenAt, now } = call;
  const repairs = items.filter(({ response }) => response === 'repair');
  const refused = items.some(({ response }) => response === 'deny');
  const repair = repairs.length > 0 && !refused ? repairPatch(context, repairs) : undefined;
  const isDenied = refused || (!repair && repairs.some(({ seen }) => seen.losses));
  const causesDenial = ({ response, seen }: Handling): boolean =>
    response === 'deny' || (isDenied && response === 'repair' && seen.losses !== undefined);
  const actionOf = (item: Handling): Action => {
    if (item.response === 'repair' && repair) return 'repaired';
    // A denied write takes nothing away, whichever of its losses stopped it.
    return causesDenial(item) || (isDenied && item.seen.losses) ? 'denied' : 'logged';
  };

  const findings: Finding[] = [];
  const summedUp: Finding[] = [];
  const routine: Finding[] = [];
  const exact = new Map<Finding, LostValues | undefined>();
  const denials: string[] = [];
  const warnings: string[] = [];
  for (const item of items) {
    if (item.seen.mayBeUndone && !SEEN_AT[seenAt].isLast) continue;
    const finding = toFinding(
      context,
      item.seen,
      { rule: item.rule, wouldDeny: item.wouldDeny, cluster: install.cluster, mode, action: actionOf(item) },
      now,
    );
    (item.summedUp ? summedUp : findings).push(finding);
    exact.set(finding, exactValues(context, item.seen, finding));
    if (item.isRoutine) routine.push(finding);
    const text = sentence(finding, outcomeText(finding, item));
    if (causesDenial(item))
      denials.push(
        call.isRecorded ? `${text} To allow it: patchguard allow ${finding.id}${install.allowFlags ?? ''}` : text,
      );
    else if (item.response === 'warn' || (finding.action === 'repaired' && item.seen.losses)) warnings.push(text);
  }
  const mayPatch = mode !== 'dry-run' && context.write.progress === 'proposed' && seenAt !== 'either' && !isDenied;
  // The repair of a loss has seen to the marks itself.
  const tends = mayPatch && !repairs.some(({ seen }) => seen.losses);
  const patch = [...(repair ?? []), ...(tends ? tendMarks(context.write, context.evidence.memory.managers()) : [])];
  return {
    denial: denials.length > 0 ? denials.join(' ') : undefined,
    patch: patch.length > 0 ? patch : undefined,
    warnings: warnings.map((text) => clip(text, Math.floor(WARNING_BYTES / warnings.length))),
    findings,
    summedUp,
    routine,
    exact,
    attempt: findings.length > 0 ? attemptOf(context.write) : undefined,
  };
}
