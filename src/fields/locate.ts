import { field, type Json } from './json.js';
import { idOf, positions } from './keyed-list.js';
import { type ItemStep, isItem, type Path, type Step } from './path.js';

/** A parsed path cannot tell a set member from a field; the list that it meets can. */
function asItem(step: Step): ItemStep {
  return isItem(step) ? step : { names: [], values: [step] };
}

/** Follows paths through documents, indexing each list once, so that thousands of paths take linear time. */
export class Locator {
  private readonly indexes = new Map<readonly Json[], Map<string, number> | undefined>();

  /** Each item's position, or undefined where the step's keys are ambiguous in this list. */
  index(list: readonly Json[], step: Step): Map<string, number> | undefined {
    if (!this.indexes.has(list)) this.indexes.set(list, positions(list, asItem(step).names));
    return this.indexes.get(list);
  }

  position(list: readonly Json[], step: Step): number | undefined {
    return this.index(list, step)?.get(idOf(asItem(step)));
  }

  child(value: Json | undefined, step: Step): Json | undefined {
    if (Array.isArray(value)) return value[this.position(value, step) ?? -1];
    return isItem(step) ? undefined : field(value, step);
  }

  valueAt(document: Json, path: Path): Json | undefined {
    return path.reduce<Json | undefined>((value, step) => this.child(value, step), document);
  }
}
