import type { Behaviour } from '../policy/policy.js';
import { isFact, isRemovalRule, type RuleId, type Setting } from '../policy/vocabulary.js';
import type { DraftFinding } from '../rules/rule.js';
import type { Progress } from '../write/update.js';

/** Where a write is seen from. */
export type SeenAt = 'mutate' | 'validate' | 'either' | 'sole' | 'stored';

export const SEEN_AT: Readonly<Record<SeenAt, { readonly progress: Progress; readonly isLast: boolean }>> = {
  mutate: { progress: 'proposed', isLast: false },
  validate: { progress: 'accepted', isLast: true },
  /** A live call whose path names no hook. It may be the first, and may not be one that can patch. */
  either: { progress: 'proposed', isLast: false },
  /** Two manifests, or a recorded review whose hook is unknown. */
  sole: { progress: 'proposed', isLast: true },
  /** Two successive stored versions, from an audit log. */
  stored: { progress: 'stored', isLast: true },
};

/** What to do about one finding. */
export type Response = Exclude<Setting, 'off'>;

/** All that a response depends on, which is little enough for a recorded finding to supply. */
type Seen = Pick<DraftFinding, 'losses' | 'severity' | 'reason'>;
type Circumstances = { readonly evidence: { readonly roles: Record<'inTeardown' | 'writerIsPerson', boolean> } };

const ON_LOSS = { 'dry-run': 'warn', enforce: 'deny', repair: 'repair' } as const;

function wanted(
  rule: RuleId,
  { losses, severity, reason }: Seen,
  { mode, blockAt, rules }: Behaviour,
  context: Circumstances,
): Response {
  const { roles } = context.evidence;
  const setting = rules[rule] === 'off' ? 'log' : rules[rule];
  if (rule === 'timestamp-only') return setting === 'deny' && roles.inTeardown ? 'log' : (setting ?? 'repair');
  const warningsBlock = blockAt === 'warning' && isRemovalRule(rule) && !roles.inTeardown;
  const blocks =
    severity === 'error' ? blockAt !== 'protected' || isFact(reason) : severity === 'warning' && warningsBlock;
  if (losses && blocks) {
    const response = setting ?? ON_LOSS[mode];
    return rule === 'deletion' && response === 'repair' ? 'deny' : response;
  }
  // A person reads what kubectl prints, and can put a slip right at once.
  const tellsPerson = setting !== 'log' && severity !== 'info' && roles.writerIsPerson;
  return setting === 'warn' || tellsPerson ? 'warn' : 'log';
}

/** What the mode and the policy ask for, wherever the write is seen from. */
export function intendedResponse(rule: RuleId, seen: Seen, behaviour: Behaviour, context: Circumstances): Response {
  const response = wanted(rule, seen, behaviour, context);
  if (behaviour.mode !== 'dry-run' || (response !== 'deny' && response !== 'repair')) return response;
  return seen.losses || response === 'deny' || context.evidence.roles.writerIsPerson ? 'warn' : 'log';
}

/** The intended response, as far as this hook can or should carry it out. */
export function responseAt(intended: Response, seen: DraftFinding, seenAt: SeenAt): Response {
  const cannotPatch = seenAt === 'validate' || seenAt === 'either';
  if (cannotPatch && intended === 'repair') return seen.losses ? 'deny' : 'log';
  // A loss is denied at the first hook: the API server may refuse the write before the second, and say nothing of it.
  return intended === 'deny' && seen.mayBeUndone && !SEEN_AT[seenAt].isLast ? 'log' : intended;
}
