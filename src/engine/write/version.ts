import { field, type Json, textField } from '../fields/json.js';
import { stepTo } from '../fields/keyed-list.js';
import { type Entry, entriesOf, managedFieldsOf } from '../fields/managed-fields.js';
import { Ownership } from '../fields/ownership.js';
import { isItem, type Path } from '../fields/path.js';
import { Marks } from './marks.js';

/** One version of the object, with its managedFields read on demand. */
export class Version {
  readonly metadata: Json | undefined;
  readonly resourceVersion: string;
  readonly managedFields: Json[];
  private readonly apiVersion: string;
  private knownEntries?: Entry[];
  private knownOwnership?: Ownership;
  private knownMarks?: Marks;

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

  get marks(): Marks {
    this.knownMarks ??= Marks.of(this.managedFields);
    return this.knownMarks;
  }

  get tracked(): boolean {
    return this.entries.length > 0;
  }

  /** The managers of a path that was read from text, which spells a set member as it does a field. */
  ownersOf(path: Path): string[] {
    const [parent, last = ''] = [this.ownership.at(path.slice(0, -1)), path.at(-1)];
    const isMember = !isItem(last) && parent.keyNames?.length === 0;
    return parent.child(isMember ? stepTo(last, []) : last).entries.map(({ manager }) => manager);
  }

  annotation(key: string): Json | undefined {
    return field(field(this.metadata, 'annotations'), key);
  }
}
