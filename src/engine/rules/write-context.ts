import { formatPath, type Path } from '../fields/path.js';
import type { EarlierWrites } from '../history/history.js';
import type { Evidence } from '../loss/evidence.js';
import { type Judgement, judgeLosses } from '../loss/judge.js';
import { isRepointing, judgeOverwrites } from '../loss/overwrites.js';
import { Masking } from '../policy/masking.js';
import type { Policy } from '../policy/policy.js';
import { unique } from '../text/collections.js';
import { clip, listed } from '../text/phrases.js';
import type { Write } from '../write/write.js';

const MAX_PATHS_IN_TEXT = 40;

/** All that the rules may know of one write. They change none of it. */
export class WriteContext {
  readonly write: Write;
  readonly policy: Policy;
  readonly evidence: Evidence;
  readonly earlier: EarlierWrites;
  private knownMasking?: Masking;
  private knownJudgements?: Judgement[];
  private knownOverwrites?: Judgement[];

  constructor(evidence: Evidence, earlier: EarlierWrites) {
    this.write = evidence.write;
    this.policy = evidence.policy;
    this.evidence = evidence;
    this.earlier = earlier;
  }

  get judgements(): readonly Judgement[] {
    this.knownJudgements ??= [...judgeLosses(this.evidence), ...this.overwrites.filter(isRepointing)];
    return this.knownJudgements;
  }

  get overwrites(): readonly Judgement[] {
    this.knownOverwrites ??= judgeOverwrites(this.evidence);
    return this.knownOverwrites;
  }

  /** What the log, and so any message, may show. */
  get masking(): Masking {
    this.knownMasking ??= new Masking(this.policy, this.write.update, 'log');
    return this.knownMasking;
  }

  /** The writer, as the subject of a message. */
  get who(): string {
    return clip(this.write.update.user, 200) || 'an unnamed user';
  }

  /** Paths as a phrase of about `room` characters. */
  named(paths: readonly Path[], room = 300): string {
    const shown = paths.slice(0, MAX_PATHS_IN_TEXT);
    const names = unique(shown.map((path) => formatPath(this.masking.path(path))));
    return listed(names, room, names.length + paths.length - shown.length);
  }
}
