import { field, isContainer, isObject, type Json } from './json.js';
import { type ItemStep, isItem, type Path, type Step } from './path.js';

/** The fields that identify a list's items. A set of scalars has none. */
export type KeyNames = readonly string[];

function keyText(value: Json | undefined): string {
  return value === undefined || isContainer(value) ? '' : String(value);
}

export function stepTo(item: Json, names: KeyNames): ItemStep {
  return { names, values: names.length === 0 ? [keyText(item)] : names.map((name) => keyText(field(item, name))) };
}

/** An item with nothing but these keys. */
export function itemOf({ names, values }: ItemStep): Json {
  return names.length === 0 ? (values[0] ?? '') : Object.fromEntries(names.map((name, at) => [name, values[at] ?? '']));
}

export function idOf({ values }: ItemStep): string {
  return values.length === 1 ? (values[0] ?? '') : JSON.stringify(values);
}

export interface Positions {
  /** Each item's position by its id, in the list's order. An item that repeats a key gets an id of its own. */
  readonly byId: ReadonlyMap<string, number>;
  /** The ids of all items that share their key, as two variables of one name may. */
  readonly ambiguous: ReadonlySet<string>;
}

const NONE: ReadonlySet<string> = new Set();

/** Undefined where the items are not of the sort that these keys pick. */
export function positions(list: readonly Json[], names: KeyNames): Positions | undefined {
  const byId = new Map<string, number>();
  let repeats: Map<string, number> | undefined;
  for (const item of list) {
    if (names.length === 0 ? isContainer(item) : !isObject(item)) return undefined;
    let id = names.length === 1 ? keyText(field(item, names[0] ?? '')) : idOf(stepTo(item, names));
    if (byId.has(id)) {
      repeats ??= new Map();
      const count = (repeats.get(id) ?? 0) + 1;
      repeats.set(id, count);
      id = `${id}\u0000${count}`;
      repeats.set(id, 0);
    }
    byId.set(id, byId.size);
  }
  return { byId, ambiguous: repeats ? new Set(repeats.keys()) : NONE };
}

/** Follows paths through documents, indexing each list once, so that thousands of paths take linear time. */
export class Locator {
  private readonly indexes = new Map<readonly Json[], Map<string, Positions | undefined>>();

  position(list: readonly Json[], step: Step): number | undefined {
    // A parsed path cannot tell a set member from a field; the list that it meets can.
    const item = isItem(step) ? step : { names: [], values: [step] };
    const byKeys = this.indexes.get(list) ?? new Map<string, Positions | undefined>();
    const keys = item.names.join();
    if (!byKeys.has(keys)) this.indexes.set(list, byKeys.set(keys, positions(list, item.names)));
    return byKeys.get(keys)?.byId.get(idOf(item));
  }

  child(value: Json | undefined, step: Step): Json | undefined {
    if (Array.isArray(value)) return value[this.position(value, step) ?? -1];
    return isItem(step) ? undefined : field(value, step);
  }

  valueAt(document: Json, path: Path): Json | undefined {
    return path.reduce<Json | undefined>((value, step) => this.child(value, step), document);
  }
}
