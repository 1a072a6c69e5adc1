import { isContainer, isObject, isZero, type Json, textField } from '../fields/json.js';
import { parseJson } from '../fields/json-text.js';
import { itemOf, Locator } from '../fields/keyed-list.js';
import { ANY_ITEM, HIDDEN_KEY, type ItemStep, isItem, type Path, type Step } from '../fields/path.js';
import { cached } from '../text/collections.js';
import type { Update } from '../write/update.js';
import { type PathPatterns, SOME_ITEM } from './patterns.js';
import type { Policy } from './policy.js';
import { LAST_APPLIED } from './vocabulary.js';

export const MASK = '(masked)';

/** The log is public. The store is behind RBAC, as the object was. */
export type Audience = 'log' | 'store';

/** A Kubernetes name, a label's key or a number. */
const KEY_FORM = /^([a-z\d.-]{1,253}\/)?[\w.-]{1,63}$|^[a-z\d.-]{1,253}$/;
/** One word, as a name or an image is. A URL or a sentence may hold anything, whatever its field is called. */
const WORD_FORM = /^(?!.*:\/\/)[\w./:-]{1,300}(@sha\d+:[\da-f]+)?$/;

/** A place in the object, with what the policy says of the values in it. */
interface Place {
  readonly redact: PathPatterns;
  readonly mask: PathPatterns;
  readonly unmask: PathPatterns;
  /** Unlike the others, it says nothing of what lies beneath a match. */
  readonly harmless: PathPatterns;
  readonly isRedacted: boolean;
  readonly isMasked: boolean;
  readonly isUnmasked: boolean;
  readonly isItem?: boolean;
}

/** Where a path leads, and its steps as they may be shown. */
interface Walk {
  readonly steps: readonly Step[];
  readonly place: Place;
}

function follow(place: Place, next: (patterns: PathPatterns) => PathPatterns): Place {
  const redact = next(place.redact);
  const mask = next(place.mask);
  const unmask = next(place.unmask);
  return {
    redact,
    mask,
    unmask,
    harmless: next(place.harmless),
    isRedacted: place.isRedacted || redact.matched,
    isMasked: place.isMasked || mask.matched,
    isUnmasked: place.isUnmasked || unmask.matched,
  };
}

/** A finalizer called example.com/api-key is a name, not a field that holds a key. */
function intoItem(place: Place, item: Json): Place {
  const inner = follow(place, (patterns) => (isObject(item) ? patterns.afterItem(item) : patterns.after(SOME_ITEM)));
  return { ...inner, isItem: true };
}

const isItemName = (holder: Place, key: string): boolean => holder.isItem === true && key === 'name';

/** Decides which keys and values of one object an audience may see. */
export class Masking {
  readonly audience: Audience;
  private readonly root: Place;
  private readonly object: Json;
  private readonly isSecret: boolean;
  private readonly locator = new Locator();
  private readonly walks = new WeakMap<Path, Walk>();

  constructor(policy: Policy, update: Update, audience: Audience) {
    this.root = {
      redact: policy.pathsTo('redact', update),
      mask: policy.pathsTo('mask', update),
      unmask: policy.pathsTo('unmask', update),
      harmless: policy.pathsTo('harmless', update),
      isRedacted: false,
      isMasked: false,
      isUnmasked: false,
    };
    this.object = update.before;
    this.audience = audience;
    this.isSecret = update.group === '' && update.kind === 'Secret';
  }

  /** The path with `*` for each hidden key, or the very same path where there is none. */
  path(path: Path): Path {
    const { steps } = this.along(path);
    return steps.every((step, at) => step === path[at]) ? path : steps;
  }

  /** The value at `path` with each hidden key and leaf replaced, or the very same value where there is none. */
  view(path: Path, value: Json): Json {
    return this.shown(this.along(path).place, value);
  }

  /** Nothing at this path may be kept, even in the store. */
  isRedacted(path: Path): boolean {
    return this.along(path).place.isRedacted;
  }

  private along(path: Path): Walk {
    return cached(this.walks, path, () => this.walk(path));
  }

  private walk(path: Path): Walk {
    let place = this.root;
    let holder: Json | undefined = this.object;
    const steps = path.map((step, at) => {
      const outer = place;
      const found = this.locator.child(holder, step);
      if (isItem(step)) {
        holder = found ?? itemOf(step);
        place = intoItem(outer, holder);
        return this.shownItem(place, step, holder);
      }
      place = this.intoField(outer, step, holder);
      holder = found;
      // Nobody could tell what a Secret has lost, if its keys went with its data.
      const around = this.isSecret && at === 1 ? { ...outer, isRedacted: false } : outer;
      return this.showsKey(around, place, step) ? step : HIDDEN_KEY;
    });
    return { steps, place };
  }

  private intoField(place: Place, key: string, holder: Json | undefined): Place {
    const inner = follow(place, (patterns) => patterns.after(key));
    // `{ name: DB_PASSWORD, value: ... }` is a field called DB_PASSWORD in all but form.
    const label = key === 'value' ? textField(holder, 'name') || textField(holder, 'key') : '';
    const pair = label ? follow(place, (patterns) => patterns.after(label)) : inner;
    const isSecretData = this.isSecret && (key === 'data' || key === 'stringData');
    return {
      ...inner,
      isRedacted: inner.isRedacted || pair.isRedacted || isSecretData || key === LAST_APPLIED,
      isUnmasked: inner.isUnmasked || pair.isUnmasked,
      isMasked: isItemName(place, key) ? inner.mask.matched : inner.isMasked || pair.isMasked,
    };
  }

  private showsKey(holder: Place, inner: Place, key: string): boolean {
    if (holder.isRedacted) return false;
    if (this.audience === 'store' || inner.isUnmasked) return true;
    return (!holder.isMasked || isItemName(holder, key)) && KEY_FORM.test(key);
  }

  /** A member of a set is a value, and so is a `value` that the schema has made a part of the key. */
  private shownItem(place: Place, step: ItemStep, item: Json): Step {
    if (step.names.length === 0) return this.hides(place, item) ? ANY_ITEM : step;
    const values = step.names.map((name, at) => {
      const inner = this.intoField(place, name, item);
      const key = step.values[at] ?? '';
      const isPlainKey = name !== 'value' && !inner.isMasked && !inner.isRedacted && KEY_FORM.test(key);
      return isPlainKey || !this.hides(inner, key) ? key : HIDDEN_KEY;
    });
    return values.every((value, at) => value === step.values[at]) ? step : { names: step.names, values };
  }

  private shown(place: Place, value: Json): Json {
    if (!isContainer(value) || place.isRedacted) return this.hides(place, value) ? MASK : value;
    if (Array.isArray(value)) {
      const items = value.map((item) => this.shown(intoItem(place, item), item));
      return items.every((item, at) => item === value[at]) ? value : items;
    }
    let hiddenKeys = 0;
    const fields = Object.entries(value).map(([key, inner]): [string, Json] => {
      const there = this.intoField(place, key, value);
      if (this.showsKey(place, there, key)) return [key, this.shown(there, inner)];
      return [++hiddenKeys > 1 ? `${HIDDEN_KEY}${hiddenKeys}` : HIDDEN_KEY, this.shown(there, inner)];
    });
    return hiddenKeys === 0 && fields.every(([key, inner]) => inner === value[key])
      ? value
      : Object.fromEntries(fields);
  }

  private hides(place: Place, value: Json): boolean {
    if (typeof value === 'boolean' || (!isContainer(value) && isZero(value))) return false;
    if (place.isRedacted) return true;
    if (this.audience === 'store' || place.isUnmasked) return this.copiesRedacted(value);
    if (place.isMasked) return true;
    return typeof value === 'string' && !(place.harmless.matched && WORD_FORM.test(value));
  }

  /** Tools keep a copy of the object in an annotation, under any name, and what is redacted is in that too. */
  private copiesRedacted(leaf: Json): boolean {
    if (typeof leaf !== 'string' || !/^\s*\{\s*"/.test(leaf)) return false;
    try {
      const copy = parseJson(leaf);
      return copy === undefined || this.shown({ ...this.root, isUnmasked: true }, copy) !== copy;
    } catch {
      return false;
    }
  }
}
