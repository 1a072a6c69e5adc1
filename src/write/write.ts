import { type Change, diff } from '../fields/diff.js';
import { mayBeRounded } from '../fields/exact-json.js';
import { field, type Json, textField } from '../fields/json.js';
import { type Entry, entriesOf } from '../fields/managed-fields.js';
import { Ownership } from '../fields/ownership.js';
import { type Area, areaOf, type StatusFate, statusFate } from './halves.js';
import { compareVersions, type Update, type Vantage, type Versions } from './update.js';

/** One version of the object, with its managedFields read on demand. */
export class Version {
  readonly metadata: Json | undefined;
  readonly resourceVersion: string;
  private readonly object: Json;
  private knownEntries?: Entry[];
  private knownOwnership?: Ownership;

  constructor(object: Json) {
    this.object = object;
    this.metadata = field(object, 'metadata');
    this.resourceVersion = textField(this.metadata, 'resourceVersion');
  }

  get entries(): Entry[] {
    this.knownEntries ??= entriesOf(this.object);
    return this.knownEntries;
  }

  get ownership(): Ownership {
    this.knownOwnership ??= Ownership.of(this.entries);
    return this.knownOwnership;
  }

  get tracked(): boolean {
    return this.entries.length > 0;
  }

  annotation(key: string): Json | undefined {
    return field(field(this.metadata, 'annotations'), key);
  }
}

/** One UPDATE, understood: whether it can land, which half of it counts, and what it changes. */
export class Write {
  readonly update: Update;
  readonly vantage: Vantage;
  readonly stored: Version;
  readonly incoming: Version;
  readonly uid: string;
  /** `stale` will get a 409. `ahead` met a lagging cache, and the API server will call again. */
  readonly timing: 'current' | 'stale' | 'ahead';
  private knownDifferences?: Change[];
  private knownChanges?: Change[];
  private knownFate?: StatusFate;

  constructor(update: Update, vantage: Vantage) {
    this.update = update;
    this.vantage = vantage;
    this.stored = new Version(update.before);
    this.incoming = new Version(update.after);
    this.uid = textField(this.stored.metadata, 'uid');
    const order = compareVersions(this.incoming.resourceVersion, this.stored.resourceVersion);
    if (update.conflicted || order < 0) this.timing = 'stale';
    else this.timing = order > 0 && vantage !== 'stored' ? 'ahead' : 'current';
  }

  /** Seen before the API server has reset the half that it ignores. */
  get early(): boolean {
    return this.vantage === 'mutate' || this.vantage === 'sole';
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
    this.knownDifferences ??= diff(
      this.update.before,
      this.update.after,
      (list) => this.stored.ownership.at(list).keyNames ?? this.incoming.ownership.at(list).keyNames,
    );
    return this.knownDifferences;
  }

  /** The differences that will surely be stored. Where that is in doubt early on, the validating hook decides. */
  get changes(): Change[] {
    this.knownChanges ??= this.early
      ? this.differences.filter(({ path }) => this.reaches(areaOf(path)))
      : this.differences;
    return this.knownChanges;
  }

  /** The two objects, parsed again if `value`, a part of either, may hold a rounded integer. */
  exactFor(value: Json): Versions {
    return this.update.reread && mayBeRounded(value) ? this.update.reread() : this.update;
  }

  private reaches(area: Area): boolean {
    const { subresource } = this.update;
    if (subresource === '') return area !== 'status' || this.statusFate === 'kept';
    return (subresource === 'status' && area === 'status') || (subresource === 'scale' && area === 'spec');
  }
}
