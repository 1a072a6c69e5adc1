import type { Logger } from 'pino';
import type { Guard } from '../../engine/guard/guard.js';
import { expiryOf, type PolicyDecision, statesOf } from '../../engine/policy/decisions.js';
import { Policy, type PolicyFlags } from '../../engine/policy/policy.js';
import type { PolicyData } from '../../engine/policy/schema.js';
import { InputError, messageOf } from '../../engine/text/input-error.js';
import type { DecisionApi } from '../../io/decisions/decision-api.js';
import { DecisionFeed } from '../../io/decisions/decision-feed.js';
import { readPolicyFile } from '../../io/input/policy-file.js';
import { loadAndWatch } from '../../io/input/watch.js';
import { throttled } from '../sinks/log.js';
import type { Metrics } from '../sinks/metrics.js';

interface Flags extends PolicyFlags {
  readonly policy?: string;
  readonly policies?: string;
}

/** Changes wait this long at most, so that a thousand at once make the policy anew only a few times. */
const TICK_MS = 250;

/** Keeps a guard's policy in step with its file, the cluster's decisions and the clock. */
export class LivePolicy {
  private readonly guard: Guard;
  private readonly flags: Flags;
  private readonly metrics: Metrics;
  private readonly log: Logger;
  private file: PolicyData | undefined;
  private decisions: ReadonlyMap<string, PolicyDecision> | undefined;
  private dueAt = Number.POSITIVE_INFINITY;
  private problems = new Set<string | undefined>();

  constructor(guard: Guard, flags: Flags, metrics: Metrics, log: Logger) {
    this.guard = guard;
    this.flags = flags;
    this.metrics = metrics;
    this.log = log;
    this.decisions = flags.policies ? undefined : new Map();
  }

  /** A wrong file stops start-up. Later it is reported, and the last good one stays. */
  followFile(): Promise<void> {
    const { flags, metrics, log } = this;
    const modeOf = (data: PolicyData | undefined): string => new Policy(data, flags).data.mode;
    const load = async (): Promise<void> => {
      const { data, gap } = await readPolicyFile(flags.policy);
      // A file that was cut short, or whose template rendered nothing, must not switch enforcement off.
      if (gap && this.file) throw new InputError(`${gap}; to stop blocking, write mode: dry-run`);
      const mode = modeOf(data);
      const stopsBlocking = this.file && modeOf(this.file) !== 'dry-run' && mode === 'dry-run';
      this.file = data;
      this.renew();
      metrics.policyValid.set(1);
      log[gap || stopsBlocking ? 'warn' : 'info']({ mode, file: flags.policy, cause: gap }, 'policy loaded');
    };
    return loadAndWatch(flags.policy ? [flags.policy] : [], load, (error) => {
      metrics.policyValid.set(0);
      metrics.reloadFailures.inc({ what: 'policy' });
      log.error({ cause: messageOf(error) }, 'the last good policy stays in force');
    });
  }

  /** Resolves once they have been read, or the wait has run out. */
  followDecisions(api: DecisionApi): Promise<void> {
    const complain = throttled(this.log);
    setInterval(() => Date.now() >= this.dueAt && this.renew(), TICK_MS).unref();
    return new DecisionFeed(api, {
      changed: (decisions) => {
        const isFirst = !this.decisions;
        this.decisions = decisions;
        this.dueAt = 0;
        if (isFirst) this.renew();
      },
      failed: (cause, hasLastGood) => {
        this.metrics.reloadFailures.inc({ what: 'decisions' });
        complain(
          hasLastGood ? 'the last good decisions stay in force' : 'nothing is blocked until the decisions are read',
          { cause },
        );
      },
    }).start();
  }

  private renew(): void {
    const states = statesOf([...(this.decisions?.values() ?? [])], Date.now());
    this.guard.policy = new Policy(this.file, { ...this.flags, isIncomplete: !this.decisions }, states.active);
    this.dueAt = Math.min(...states.active.map(expiryOf));
    this.metrics.decisionsRead.set(Number(this.decisions !== undefined));
    for (const [state, { length }] of Object.entries(states)) this.metrics.decisions.set({ state }, length);
    for (const { problem } of states.broken)
      if (!this.problems.has(problem)) this.log.error({ cause: problem }, 'a decision is passed over');
    this.problems = new Set(states.broken.map(({ problem }) => problem));
  }
}
