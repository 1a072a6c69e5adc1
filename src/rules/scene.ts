import { formatPath, type Path } from '../fields/path.js';
import type { History } from '../history/history.js';
import { type Effects, effectsOf } from '../loss/losses.js';
import type { Policy } from '../policy/policy.js';
import { LAST_APPLIED, Redaction } from '../policy/redaction.js';
import { clip, listed, unique } from '../text/phrases.js';
import { findNoOp, type NoOp } from '../write/no-op.js';
import type { Write } from '../write/write.js';
import { identifyWriter, type Writer } from '../write/writer.js';

const MAX_PATHS_IN_TEXT = 40;

/** All that the rules may know of one write. Each part is worked out once, and only if a rule asks. */
export class Scene {
  readonly write: Write;
  readonly policy: Policy;
  readonly history: History;
  readonly now: number;
  private knownEffects?: Effects;
  private knownWriter?: Writer;
  private knownNoOp?: NoOp | null;

  constructor(write: Write, policy: Policy, history: History, now: number) {
    this.write = write;
    this.policy = policy;
    this.history = history;
    this.now = now;
  }

  get effects(): Effects {
    this.knownEffects ??= effectsOf(this.write, this.policy);
    return this.knownEffects;
  }

  get writer(): Writer {
    this.knownWriter ??= identifyWriter(this.write, this.effects.sets);
    return this.knownWriter;
  }

  get noOp(): NoOp | undefined {
    if (this.knownNoOp === undefined) this.knownNoOp = findNoOp(this.write) ?? null;
    return this.knownNoOp ?? undefined;
  }

  /** The managers that the writer is known by: from the request, or else from this user's earlier writes. */
  get knownManagers(): readonly string[] {
    const { manager } = this.writer;
    return manager ? [manager] : this.history.writers.managersOf(this.write.update.user, this.now);
  }

  get appliesClientSide(): boolean {
    const applied = this.write.incoming.annotation(LAST_APPLIED);
    return applied !== undefined && applied !== this.write.stored.annotation(LAST_APPLIED);
  }

  /** The writer removes whatever has left its manifest. */
  get isDeclarative(): boolean {
    return this.writer.applies || this.appliesClientSide || this.policy.managers.declarative(this.writer.manager);
  }

  /** Deletion, or a move to another cluster, is under way. */
  get inTeardown(): boolean {
    return this.write.terminating || this.isMarked('moving');
  }

  get redaction(): Redaction {
    return new Redaction(this.policy, this.write.update);
  }

  /** The writer, as the subject of a message. */
  get who(): string {
    return clip(this.write.update.user, 200) || 'an unnamed user';
  }

  isMarked(marker: 'moving' | 'dryRun'): boolean {
    const { stored, incoming } = this.write;
    return this.policy.data.markers[marker].some(
      (key) => (stored.annotation(key) ?? incoming.annotation(key)) !== undefined,
    );
  }

  /** Paths as a phrase of about `room` characters. */
  named(paths: readonly Path[], room = 300): string {
    const { redaction } = this;
    const shown = paths.slice(0, MAX_PATHS_IN_TEXT);
    const names = unique(shown.map((path) => formatPath(redaction.visiblePart(path))));
    return listed(names, room, names.length + paths.length - shown.length);
  }
}
