import { LRUCache } from 'lru-cache';
import type { Change } from '../fields/diff.js';
import { Locator } from '../fields/keyed-list.js';
import type { Path } from '../fields/path.js';
import type { WriteSeen } from '../history/history.js';
import { History, NO_EARLIER_WRITES } from '../history/history.js';
import type { KnownLoss } from '../history/lost-lately.js';
import { Evidence } from '../loss/evidence.js';
import { isRequest } from '../loss/judge.js';
import type { Behaviour, Policy } from '../policy/policy.js';
import type { RuleId } from '../policy/vocabulary.js';
import { isRemovalRule } from '../policy/vocabulary.js';
import { ALL_RULES } from '../rules/all-rules.js';
import type { DraftFinding, Rule } from '../rules/rule.js';
import { WriteContext } from '../rules/write-context.js';
import { NO_SCHEMAS, type Schemas } from '../shape/schema.js';
import type { Update } from '../write/update.js';
import { Write } from '../write/write.js';
import { intendedResponse, responseAt, SEEN_AT, type SeenAt } from './response.js';
import {
  type Call,
  decide,
  type Fault,
  type Handling,
  NOTHING_TO_SAY,
  type ReplicaFlags,
  type Verdict,
} from './verdict.js';

function isAllowed(rule: RuleId, found: readonly Path[], { policy, write }: WriteContext): boolean {
  const locator = new Locator();
  const places = found.map((path) => ({ path, value: locator.valueAt(write.update.after, path) }));
  return policy.allows(rule, write.update, () => write.writer.manager)(places);
}

/** A loop's finding speaks for its writes, unless the policy silences that finding. */
function isSummedUp(rule: RuleId, context: WriteContext, { rules }: Behaviour): boolean {
  const { loop } = context.earlier;
  return (
    rule === 'timestamp-only' &&
    loop !== undefined &&
    rules['write-loop'] !== 'off' &&
    !isAllowed('write-loop', loop.paths, context)
  );
}

function movesOf(evidence: Evidence): readonly Change[] {
  const { losses, write } = evidence;
  if (losses.length === 0) return write.changes;
  const requests = new Set(
    losses.filter((loss) => loss.how === 'removed' && isRequest(loss, evidence)).map(({ path }) => path),
  );
  return write.changes.filter(({ path }) => !requests.has(path));
}

/** Adds to history what only the verdict tells: whether the write lands. */
function remember(
  history: History,
  context: WriteContext,
  { denial, findings }: Verdict,
  { now, isLast }: WriteSeen,
): void {
  const { write, policy, evidence } = context;
  if (!denial && (write.timing === 'deletion' || evidence.roles.bears('moving')))
    history.deletions.noteTeardown(write, now);
  if (denial) {
    if (write.timing === 'current' && !evidence.roles.writerIsPerson) history.deletions.noteDenial(write, now);
  } else if (write.timing === 'deletion') {
    const mayMatter = !write.terminating && !policy.allows('recreate', write.update, () => '')([]);
    if (mayMatter) history.deletions.noteDeletion(write, now);
  } else if (isLast && write.timing === 'current' && write.changes.length > 0) {
    history.noteLanded(write, now);
    if (findings.some(({ rule }) => isRemovalRule(rule)))
      history.lostLately.note(
        write,
        context.judgements.map(({ loss }) => loss),
        now,
      );
  }
}

/** The engine: a write and the time in, a verdict out. It does no I/O and never throws. */
export class Guard {
  policy: Policy;
  schemas: Schemas = NO_SCHEMAS;
  install: ReplicaFlags = {};
  private readonly rules: readonly Rule[];
  private readonly history = new History();
  private readonly kinds = new LRUCache<string, Pick<Update, 'group' | 'version' | 'kind'>>({ max: 500 });

  constructor(policy: Policy, rules: readonly Rule[] = ALL_RULES) {
    this.policy = policy;
    this.rules = rules;
  }

  /** A review that is not known to come from the API server gets its verdict, and neither reads nor adds to history. */
  review(update: Update, seenAt: SeenAt, now: number, isVerified = true): Verdict {
    try {
      const { progress, isLast } = SEEN_AT[seenAt];
      const { policy, schemas } = this;
      const history = isVerified ? this.history : undefined;
      const real = isVerified ? this.withRealKind(update) : update;
      const write = new Write(real, progress, { schemas, keysInPolicy: (list) => policy.keysOf(real, list) });
      if (write.timing === 'ahead' || (update.operation && seenAt === 'mutate')) return NOTHING_TO_SAY;
      const behaviour = policy.behaviourFor(write.update);
      const evidence = new Evidence(write, policy, history?.memoryFor(write, now, behaviour.blockAt !== 'warning'));
      const seen = { now, isLast, moves: isLast ? movesOf(evidence) : [] };
      const context = new WriteContext(
        evidence,
        history?.add(write, seen, policy.data.thresholds) ?? NO_EARLIER_WRITES,
      );
      const isRecorded = isVerified && !update.dryRun && (seenAt === 'mutate' || seenAt === 'validate');
      const verdict = this.judge(context, behaviour, { seenAt, now, isRecorded });
      if (history && !update.dryRun) remember(history, context, verdict, seen);
      return verdict;
    } catch (error) {
      return { ...NOTHING_TO_SAY, faults: [{ source: 'engine', error }] };
    }
  }

  /** Tells of a loss that another replica saw, or this one before it started again. */
  learnOfLoss(known: KnownLoss, now: number): void {
    this.history.lostLately.learn(known, now);
  }

  private judge(context: WriteContext, behaviour: Behaviour, call: Call): Verdict {
    const observed: [RuleId, DraftFinding][] = [];
    const faults: Fault[] = [];
    for (const { id, timing, inspect } of this.rules) {
      if (timing !== context.write.timing || behaviour.rules[id] === 'off') continue;
      try {
        // The loss rules have weighed `allow` entries loss by loss; for the others, one has to cover the whole finding.
        for (const seen of inspect(context))
          if (seen.losses || !isAllowed(id, seen.paths, context)) observed.push([id, seen]);
      } catch (error) {
        faults.push({ source: id, error });
      }
    }
    if (observed.length === 0 && faults.length === 0) return NOTHING_TO_SAY;
    // A write that broke one rule is not understood well enough for another to block it.
    const applied: Behaviour = faults.length > 0 ? { ...behaviour, mode: 'dry-run' } : behaviour;
    const items = observed.map(
      ([rule, seen]): Handling => ({
        rule,
        seen,
        response: responseAt(intendedResponse(rule, seen, applied, context), seen, call.seenAt),
        wouldDeny: intendedResponse(rule, seen, { ...applied, mode: 'enforce' }, context) === 'deny',
        summedUp: isSummedUp(rule, context, behaviour),
        isRoutine: seen.isRoutine === true && behaviour.rules[rule] !== 'log' && behaviour.rules[rule] !== 'warn',
      }),
    );
    return { ...decide(context, items, applied.mode, call, this.install), faults };
  }

  /** A `/scale` request calls every object a Scale. Earlier writes to the same resource tell what it is. */
  private withRealKind(update: Update): Update {
    const { resource, group, version, kind } = update;
    if (update.subresource === 'scale') return { ...update, ...this.kinds.get(resource) };
    if (update.subresource === '' || update.subresource === 'status') {
      if (!this.kinds.has(resource)) this.kinds.set(resource, { group, version, kind });
    }
    return update;
  }
}
