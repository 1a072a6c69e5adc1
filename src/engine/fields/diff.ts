import { type Container, equal, field, isObject, type Json, type JsonObject } from './json.js';
import { type KeyNames, type Positions, positions, stepTo } from './keyed-list.js';
import type { Path, Step } from './path.js';

/** The map or list in which a change happened, with all the changes directly in it. */
export interface Parent {
  readonly before: Container;
  readonly after: Container;
  readonly changes: Change[];
}

/** A topmost difference. `before` is undefined for an addition and `after` for a removal. */
export interface Change {
  readonly path: Path;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
  readonly parent: Parent;
  /** The items that a keyed list kept are in another order. */
  readonly reordered: boolean;
  /** The path leads through a list whose keys are a guess. */
  readonly guessed: boolean;
}

export interface ListKeys {
  readonly names: KeyNames;
  /** The list is atomic, and these only seem to tell its items apart. */
  readonly guessed: boolean;
}

/** What the diff needs of a shape. */
export interface Keying {
  keysOf(list: Path, before: readonly Json[], after: readonly Json[]): ListKeys | undefined;
}

const NOT_CONTENT = ['apiVersion', 'kind', 'metadata'];
export const METADATA_CONTENT = ['labels', 'annotations', 'finalizers', 'ownerReferences'];

/** Compares two versions of an object. Lists without keys are compared as single values. */
export function diff(before: JsonObject, after: JsonObject, shape: Keying): Change[] {
  const walk = new Walk(shape);
  const root: Parent = { before, after, changes: [] };
  const compareTop = (key: string): void => {
    if (NOT_CONTENT.includes(key)) return;
    const was = field(before, key);
    const is = field(after, key);
    // A top-level map that comes or goes is named by its keys.
    if (!equal(was, is))
      walk.compare(root, key, was ?? (isObject(is) ? {} : undefined), is ?? (isObject(was) ? {} : undefined));
  };
  for (const key in before) compareTop(key);
  for (const key in after) if (!Object.hasOwn(before, key)) compareTop(key);
  walk.path.push('metadata');
  for (const key of METADATA_CONTENT) walk.section(root, key, field(before.metadata, key), field(after.metadata, key));
  return walk.changes;
}

/** No path could say which of two items with one key is meant. */
function changesAmbiguousItem(before: Json[], was: Positions, after: Json[], is: Positions): boolean {
  return [...was.ambiguous, ...is.ambiguous].some(
    (id) => !equal(before[was.byId.get(id) ?? -1], after[is.byId.get(id) ?? -1]),
  );
}

class Walk {
  readonly changes: Change[] = [];
  readonly path: Step[] = [];
  private readonly shape: Keying;
  private guessed = false;

  constructor(shape: Keying) {
    this.shape = shape;
  }

  /** In metadata, empty and absent are the same, and what goes is named key by key or item by item. */
  section(parent: Parent, key: string, before: Json | undefined, after: Json | undefined): void {
    if (equal(before, after)) return;
    const empty = Array.isArray(before ?? after) ? [] : {};
    const was = before ?? empty;
    const is = after ?? empty;
    if (Array.isArray(was) && Array.isArray(is)) {
      this.path.push(key);
      this.lists(parent, was, is);
      this.path.pop();
    } else this.compare(parent, key, was, is);
  }

  compare(parent: Parent, step: Step, before: Json | undefined, after: Json | undefined): void {
    if (before === after) return;
    this.path.push(step);
    if (isObject(before) && isObject(after)) this.maps(before, after);
    else if (!Array.isArray(before) || !Array.isArray(after)) this.record(parent, before, after);
    else if (before.length > 0 && after.length === 0) this.record(parent, before, after);
    else if (!equal(before, after)) this.lists(parent, before, after);
    this.path.pop();
  }

  private maps(before: JsonObject, after: JsonObject): void {
    const parent: Parent = { before, after, changes: [] };
    let shared = 0;
    for (const key of Object.keys(before)) {
      const kept = Object.hasOwn(after, key);
      if (kept) shared++;
      this.compare(parent, key, before[key] ?? undefined, kept ? (after[key] ?? undefined) : undefined);
    }
    const keys = Object.keys(after);
    if (keys.length === shared) return;
    for (const key of keys) if (!Object.hasOwn(before, key)) this.compare(parent, key, undefined, field(after, key));
  }

  private lists(outer: Parent, before: Json[], after: Json[]): void {
    const { names, guessed = false } = this.shape.keysOf(this.path, before, after) ?? {};
    const was = names && positions(before, names);
    const is = names && was && positions(after, names);
    if (!names || !was || !is || changesAmbiguousItem(before, was, after, is)) {
      this.record(outer, before, after);
      return;
    }

    const parent: Parent = { before, after, changes: [] };
    const wasGuessed = this.guessed;
    this.guessed ||= guessed;
    let previous = -1;
    let reordered = false;
    for (const [id, from] of was.byId) {
      const to = is.byId.get(id);
      const item = before[from] ?? null;
      const kept = to === undefined ? undefined : after[to];
      if (!equal(item, kept)) this.compare(parent, stepTo(item, names), item, kept);
      if (to === undefined) continue;
      reordered ||= to < previous;
      previous = to;
    }
    for (const [id, to] of is.byId) {
      const item = after[to] ?? null;
      if (!was.byId.has(id)) this.compare(parent, stepTo(item, names), undefined, item);
    }
    this.guessed = wasGuessed;
    if (reordered) this.record(outer, before, after, true);
  }

  private record(parent: Parent, before: Json | undefined, after: Json | undefined, reordered = false): void {
    const change = { path: this.path.slice(), before, after, parent, reordered, guessed: this.guessed };
    parent.changes.push(change);
    this.changes.push(change);
  }
}
