import { field, isObject, type Json, type JsonObject, objectField, textField } from '../fields/json.js';
import { MARK_MANAGER } from '../fields/managed-fields.js';
import { formatPath, type Path } from '../fields/path.js';
import { parsePathList } from '../fields/path-parser.js';

/** One user lost these paths, and a repair or a restore put them back. */
export interface Mark {
  readonly user: string;
  /** The user's field manager at the time, since its repeat may name none. */
  readonly manager: string;
  /** Paths mean something in one API version only. */
  readonly version: string;
  /** The values were that manager's own. */
  readonly own: boolean;
  readonly paths: readonly Path[];
}

/** No object has this field, so the entry owns nothing, conflicts with no apply, and shows in no diff. */
const ROOT = 'f:patchguard.io/kept';

export const keyOf = ({ manager, own, user, version }: Mark): string =>
  `k:${JSON.stringify({ manager, own, user, version })}`;

function readMark([key, node]: [string, Json]): Mark[] {
  try {
    const writer = JSON.parse(key.slice(2)) as Json;
    const paths = Object.keys(isObject(node) ? node : {}).flatMap((path) => parsePathList(path.slice(2)));
    const [user, manager, version] = [
      textField(writer, 'user'),
      textField(writer, 'manager'),
      textField(writer, 'version'),
    ];
    return [{ user, manager, version, own: field(writer, 'own') === true, paths }];
  } catch {
    return []; // clients may write anything into managedFields
  }
}

/**
 * An object's marks. They live in one managedFields entry, the only part of metadata that a `/status` write can
 * change, so every replica knows of a repair that another made.
 */
export class Marks {
  static readonly NONE = new Marks(undefined);
  /** The managedFields entry. */
  readonly source: JsonObject | undefined;
  private known?: Mark[];

  private constructor(source: JsonObject | undefined) {
    this.source = source;
  }

  static of(managedFields: readonly Json[]): Marks {
    const source = managedFields.find((entry) => isObject(entry) && entry.manager === MARK_MANAGER);
    return isObject(source) ? new Marks(source) : Marks.NONE;
  }

  static entryFor(marks: readonly Mark[], apiVersion: string): JsonObject {
    const node = ({ paths }: Mark): JsonObject =>
      Object.fromEntries(paths.map((path) => [`f:${formatPath(path)}`, {}]));
    const fieldsV1 = { [ROOT]: Object.fromEntries(marks.map((mark) => [keyOf(mark), node(mark)])) };
    // The API server merges the oldest Update entries away once there are ten, and leaves Apply entries alone.
    return { manager: MARK_MANAGER, operation: 'Apply', apiVersion, fieldsType: 'FieldsV1', fieldsV1 };
  }

  get apiVersion(): string {
    return textField(this.source, 'apiVersion');
  }

  get all(): readonly Mark[] {
    this.known ??= Object.entries(objectField(field(this.source, 'fieldsV1'), ROOT)).flatMap(readMark);
    return this.known;
  }
}
