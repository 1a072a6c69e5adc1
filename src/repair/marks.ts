import { equal, isObject, isZero, type Json, type JsonObject, textField } from '../fields/json.js';
import type { PatchOperation } from '../fields/json-patch.js';
import { Locator } from '../fields/keyed-list.js';
import { MARK_MANAGER } from '../fields/managed-fields.js';
import { formatPath, type Path, pathKey } from '../fields/path.js';
import { areaOf } from '../write/halves.js';
import { keyOf, type Mark, Marks } from '../write/marks.js';
import type { Write } from '../write/write.js';

// Every reader of the object pays for a mark. Together these keep the entry under about 20 KiB.
const MAX_MARKS = 8;
const PATH_BYTES_A_MARK = 2048;

const distinct = (paths: readonly Path[]): Path[] => [...new Map(paths.map((path) => [pathKey(path), path])).values()];
const bytesOf = (paths: readonly Path[]): number =>
  paths.reduce((sum, path) => sum + Buffer.byteLength(formatPath(path)) + 8, 0);

/** Where the paths are too many, their parents stand for them. */
function fitted(paths: readonly Path[]): Path[] {
  let kept = distinct(paths);
  for (
    let depth = kept.reduce((most, { length }) => Math.max(most, length), 0) - 1;
    bytesOf(kept) > PATH_BYTES_A_MARK;
    depth--
  ) {
    kept = depth > 0 ? distinct(kept.map((path) => path.slice(0, depth))) : kept.slice(0, kept.length / 2);
  }
  return kept;
}

/** The newest marks stay where there are too many. */
export function withMarks(marks: readonly Mark[], added: readonly Mark[]): Mark[] {
  const merged = new Map(marks.map((mark) => [keyOf(mark), mark]));
  for (const mark of added) {
    if (mark.paths.length === 0) continue;
    const earlier = merged.get(keyOf(mark))?.paths ?? [];
    merged.delete(keyOf(mark));
    merged.set(keyOf(mark), { ...mark, paths: fitted([...earlier, ...mark.paths]) });
  }
  return [...merged.values()].slice(-MAX_MARKS);
}

/** The operation that gives `object` these managedFields, with these marks in place of any that they hold. */
export function setManagedFields(
  object: JsonObject,
  managedFields: readonly Json[],
  marks: readonly Mark[],
): PatchOperation {
  const real = managedFields.filter((entry) => !isObject(entry) || entry.manager !== MARK_MANAGER);
  // A mark alone would make the API server start to track an object, with all of its fields nobody's.
  const entry = marks.length > 0 && real.length > 0 ? [Marks.entryFor(marks, textField(object, 'apiVersion'))] : [];
  return { op: 'add', path: '/metadata/managedFields', value: [...entry, ...real] };
}

/** The stored marks, less the paths that this write takes away. */
export function marksLeft({ stored, update, changes }: Write): Mark[] {
  const locator = new Locator();
  const areas = new Set(changes.map(({ path }) => areaOf(path)));
  const goes = (path: Path): boolean => {
    if (!areas.has(areaOf(path))) return false;
    const [was, is] = [locator.valueAt(update.before, path), locator.valueAt(update.after, path)];
    return isZero(is) && !equal(was, is);
  };
  return stored.marks.all
    .map((mark) =>
      mark.version === update.version ? { ...mark, paths: mark.paths.filter((path) => !goes(path)) } : mark,
    )
    .filter(({ paths }) => paths.length > 0);
}

export const countPaths = (marks: readonly Mark[]): number => marks.reduce((sum, { paths }) => sum + paths.length, 0);

/** A mark goes when its paths do. Undefined where this write takes none of them away. */
export function withoutSpentMarks(write: Write): PatchOperation[] | undefined {
  const { stored, incoming, update, timing } = write;
  if (timing !== 'current' || !stored.marks.source || !incoming.marks.source) return undefined;
  const left = marksLeft(write);
  return countPaths(left) < countPaths(stored.marks.all)
    ? [setManagedFields(update.after, incoming.managedFields, left)]
    : undefined;
}
