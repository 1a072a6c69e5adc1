import { equal, isObject, isZero, type Json, textField } from '../fields/json.js';
import type { PatchOperation } from '../fields/json-patch.js';
import { Locator } from '../fields/keyed-list.js';
import { MARK_MANAGER } from '../fields/managed-fields.js';
import { formatPath, type Path, pathKey } from '../fields/path.js';
import { apiVersionOf, newestOf } from '../shape/api-version.js';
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

/** The operation that sets these managedFields, with these marks in place of any that they hold. */
export function setManagedFields(
  managedFields: readonly Json[],
  marks: readonly Mark[],
  apiVersion: string,
): { op: 'add'; path: string; value: Json[] } {
  const real = managedFields.filter((entry) => !isObject(entry) || entry.manager !== MARK_MANAGER);
  // A mark alone would make the API server start to track an object, with all of its fields nobody's.
  const entry = marks.length > 0 && real.length > 0 ? [Marks.entryFor(marks, apiVersion)] : [];
  return { op: 'add', path: '/metadata/managedFields', value: [...entry, ...real] };
}

/**
 * The API version for the marks' entry. It outlives the real entries, and once its CRD drops the version that it names,
 * every apply of the object fails. With no schemas, the object's own entries tell which versions there are.
 */
export function versionForMarks({ shape, stored, update }: Write): string {
  const served = shape.servedVersions;
  const known = served.length > 0 ? served : stored.managedFields.map((entry) => textField(entry, 'apiVersion'));
  return newestOf([apiVersionOf(update), ...known]);
}

/** The stored marks, less the paths that this write takes away or shows to be the marked user's own. */
export function marksLeft(write: Write, usualManagers: readonly string[]): Mark[] {
  const { stored, update, changes } = write;
  const locator = new Locator();
  const areas = new Set(changes.map(({ path }) => areaOf(path)));
  const goes = (path: Path): boolean => {
    if (!areas.has(areaOf(path))) return false;
    const [was, is] = [locator.valueAt(update.before, path), locator.valueAt(update.after, path)];
    return isZero(is) && !equal(was, is);
  };
  const bindsOwner = (mark: Mark, path: Path): boolean =>
    mark.user === update.user && !mark.own && isOwnedByAlias(write, path, mark.manager, usualManagers);
  return stored.marks.all
    .map((mark) =>
      mark.version === update.version
        ? { ...mark, paths: mark.paths.filter((path) => !goes(path) && !bindsOwner(mark, path)) }
        : mark,
    )
    .filter(({ paths }) => paths.length > 0);
}

/**
 * The path belongs to another manager of the same user. That one's removal would name no manager, and so look just
 * like a repeat by `manager`.
 */
export function isOwnedByAlias(write: Write, path: Path, manager: string, usualManagers: readonly string[]): boolean {
  const aliases = [write.writer.manager, ...usualManagers].filter((alias) => alias !== manager);
  return write.stored.ownersOf(path).some((owner) => aliases.includes(owner));
}

export const countPaths = (marks: readonly Mark[]): number => marks.reduce((sum, { paths }) => sum + paths.length, 0);

/** Drops the paths that are spent, and moves the entry on to the newest version. Empty where neither is due. */
export function tendMarks(write: Write, usualManagers: readonly string[]): PatchOperation[] {
  const { stored, incoming, timing, shape } = write;
  if (timing !== 'current' || !stored.marks.source) return [];
  const served = shape.servedVersions;
  // The API server could not convert to the mark's version, and has thrown all of managedFields away.
  const isWiped = !incoming.tracked && served.length > 0 && !served.includes(stored.marks.apiVersion);
  if (!isWiped && !equal(incoming.marks.source, stored.marks.source)) return [];
  const [left, apiVersion] = [marksLeft(write, usualManagers), versionForMarks(write)];
  const isDue = countPaths(left) < countPaths(stored.marks.all) || apiVersion !== stored.marks.apiVersion;
  return isDue ? [setManagedFields((isWiped ? stored : incoming).managedFields, left, apiVersion)] : [];
}
