import { type Change, diff } from '../fields/diff.js';
import { field, textField } from '../fields/json.js';
import { NO_SCHEMAS } from '../shape/schema.js';
import { Shape, type ShapeSources } from '../shape/shape.js';
import { type Area, areaOf, type StatusFate, statusFate } from './halves.js';
import { compareVersions, type Progress, type Update } from './update.js';
import { Version } from './version.js';

const NO_SOURCES: ShapeSources = { schemas: NO_SCHEMAS, keysInPolicy: () => undefined };

/** What one UPDATE does: whether it can land, which half of it counts, and what it changes. */
export class Edit {
  readonly update: Update;
  readonly progress: Progress;
  readonly stored: Version;
  readonly incoming: Version;
  readonly shape: Shape;
  readonly uid: string;
  /** `stale` will get a 409. `ahead` met a lagging cache, and the API server will call again. */
  readonly timing: 'current' | 'stale' | 'ahead' | 'deletion' | 'creation';
  protected readonly sources: ShapeSources;
  private knownDifferences?: Change[];
  private knownChanges?: Change[];
  private knownFate?: StatusFate;

  constructor(update: Update, progress: Progress, sources = NO_SOURCES) {
    this.update = update;
    this.progress = progress;
    this.sources = sources;
    this.stored = new Version(update.before);
    this.incoming = new Version(update.after);
    this.shape = new Shape(update, [this.stored, this.incoming], sources);
    this.uid = textField(this.stored.metadata, 'uid');
    const order = compareVersions(this.incoming.resourceVersion, this.stored.resourceVersion);
    if (update.operation) this.timing = update.operation;
    else if (update.conflicted || order < 0) this.timing = 'stale';
    else this.timing = order > 0 && progress !== 'stored' ? 'ahead' : 'current';
  }

  /** Tells this object from all others, one made anew under the same name included. */
  get identity(): string {
    const { resource, kind, namespace, name } = this.update;
    return this.uid || `${resource}/${kind}/${namespace}/${name}`;
  }

  get terminating(): boolean {
    return field(this.stored.metadata, 'deletionTimestamp') !== undefined;
  }

  get statusFate(): StatusFate {
    this.knownFate ??= statusFate(this.stored.entries, this.incoming.entries);
    return this.knownFate;
  }

  /** All that differs between the two objects, whether or not it will be stored. */
  get differences(): Change[] {
    this.knownDifferences ??= diff(this.update.before, this.update.after, this.shape);
    return this.knownDifferences;
  }

  /** The differences that are certain to be stored. One that is in doubt waits until the write is accepted. */
  get changes(): Change[] {
    this.knownChanges ??=
      this.progress === 'proposed'
        ? this.differences.filter(({ path }) => this.reaches(areaOf(path)))
        : this.differences;
    return this.knownChanges;
  }

  /** The differences in a status that the API server is about to throw away. */
  get discardedStatus(): Change[] {
    if (this.progress !== 'proposed' || this.update.subresource !== '') return [];
    const changes = this.differences.filter(({ path }) => path[0] === 'status');
    return changes.length > 0 && this.statusFate === 'discarded' ? changes : [];
  }

  private reaches(area: Area): boolean {
    const { subresource } = this.update;
    if (subresource === '') return area !== 'status' || this.statusFate === 'kept';
    return (subresource === 'status' && area === 'status') || (subresource === 'scale' && area === 'spec');
  }
}
