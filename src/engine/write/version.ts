import { field, type Json, textField } from '../fields/json.js';
import { type Entry, entriesOf, managedFieldsOf } from '../fields/managed-fields.js';
import { Ownership } from '../fields/ownership.js';
import type { Path } from '../fields/path.js';

/** One version of the object, with its managedFields read on demand. */
export class Version {
  readonly metadata: Json | undefined;
  readonly resourceVersion: string;
  readonly managedFields: Json[];
  private readonly apiVersion: string;
  private knownEntries?: Entry[];
  private knownOwnership?: Ownership;

  constructor(object: Json) {
    this.apiVersion = textField(object, 'apiVersion');
    this.managedFields = managedFieldsOf(object);
    this.metadata = field(object, 'metadata');
    this.resourceVersion = textField(this.metadata, 'resourceVersion');
  }

  get entries(): Entry[] {
    this.knownEntries ??= entriesOf(this.managedFields);
    return this.knownEntries;
  }

  /** The claims that were made in this object's own API version. */
  get ownership(): Ownership {
    this.knownOwnership ??= Ownership.inVersion(this.entries, this.apiVersion);
    return this.knownOwnership;
  }

  get tracked(): boolean {
    return this.entries.length > 0;
  }

  ownersOf(path: Path): string[] {
    return this.ownership.at(path).entries.map(({ manager }) => manager);
  }

  annotation(key: string): Json | undefined {
    return field(field(this.metadata, 'annotations'), key);
  }
}
