import { field, isContainer, isObject, isZero, type Json, textField } from '../fields/json.js';
import { parseJson } from '../fields/json-text.js';
import { Locator } from '../fields/keyed-list.js';
import { formatPath, type ItemStep, isItem, type Path, type Step } from '../fields/path.js';
import { once } from '../text/collections.js';
import type { Update } from '../write/update.js';
import { mayHoldCredential } from './credentials.js';
import { type PathPatterns, SOME_ITEM } from './patterns.js';
import type { Policy } from './policy.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const MASK = '(masked)';

/** The log is public. The store is behind RBAC, as the object was. */
export type Audience = 'log' | 'store';

/** It names a Secret or a key, and holds neither. */
const REFERENCE = /Refs?$|[sS]ecretName$/;
/** Beside one of these, `key` is the name of a label or of an entry. */
const BESIDE_HARMLESS_KEY = ['operator', 'effect', 'name', 'path', 'value', 'values', 'secretName'];

/** A place in the object, with what the policy and the way there say of the values in it. */
interface Place {
  readonly redact: PathPatterns;
  readonly mask: PathPatterns;
  readonly unmask: PathPatterns;
  readonly isRedacted: boolean;
  readonly isUnmasked: boolean;
  /** It is called what a credential is called. */
  readonly isNamed: boolean;
  /** Anything may be put here, as in a variable's value. */
  readonly isOpen: boolean;
}

function follow(place: Place, next: (patterns: PathPatterns) => PathPatterns): Place {
  const [redact, mask, unmask] = [next(place.redact), next(place.mask), next(place.unmask)];
  return {
    redact,
    mask,
    unmask,
    isRedacted: place.isRedacted || redact.matched,
    isUnmasked: place.isUnmasked || unmask.matched,
    isNamed: place.isNamed || mask.matched,
    isOpen: place.isOpen,
  };
}

type AfterName = (patterns: PathPatterns) => (name: string) => PathPatterns;

function intoField(place: Place, key: string, holder: Json | undefined, after: AfterName): Place {
  const inner = follow(place, (patterns) => after(patterns)(key));
  // `{ name: DB_PASSWORD, value: ... }` is a field called DB_PASSWORD in all but form.
  const label = key === 'value' ? textField(holder, 'name') || textField(holder, 'key') : '';
  const pair = label ? follow(place, (patterns) => after(patterns)(label)) : inner;
  const isSecretData = (key === 'data' || key === 'stringData') && field(holder, 'kind') === 'Secret';
  const isBareKey = key === 'key' && !BESIDE_HARMLESS_KEY.some((name) => field(holder, name) !== undefined);
  return {
    ...inner,
    isRedacted: inner.isRedacted || pair.isRedacted || key === LAST_APPLIED,
    isUnmasked: inner.isUnmasked || pair.isUnmasked,
    isNamed: (inner.isNamed || pair.isNamed || isSecretData) && !REFERENCE.test(key),
    isOpen:
      inner.isOpen ||
      (key === 'value' && textField(holder, 'name') !== '') ||
      (isBareKey && !isContainer(field(holder, key))),
  };
}

/** A finalizer called example.com/api-key is a name, not a field that holds a key. */
const intoItem = (place: Place, item: Json): Place =>
  follow(place, (patterns) => (isObject(item) ? patterns.afterItem(item) : patterns.after(SOME_ITEM)));

function itemOf({ names, values }: ItemStep): Json {
  return names.length === 0 ? (values[0] ?? '') : Object.fromEntries(names.map((name, at) => [name, values[at] ?? '']));
}

/** Decides, leaf by leaf, which values of one object an audience may see. */
export class Masking {
  /** The object is a Secret, whose values no policy can reveal. */
  readonly hidesAll: boolean;
  private readonly root: Place;
  private readonly update: Update;
  private readonly audience: Audience;
  private readonly locator = new Locator();
  /** The items of a list repeat their fields' names. */
  private readonly afterName: AfterName = once((patterns) => once((name) => patterns.after(name)));
  private readonly hiddenItems = new Map<string, number>();

  constructor(policy: Policy, update: Update, audience: Audience) {
    const [redact, mask, unmask] = [
      policy.pathsTo('redact', update),
      policy.pathsTo('mask', update),
      policy.pathsTo('unmask', update),
    ];
    this.root = { redact, mask, unmask, isRedacted: false, isUnmasked: false, isNamed: false, isOpen: false };
    this.update = update;
    this.audience = audience;
    this.hidesAll = update.group === '' && update.kind === 'Secret';
  }

  /** A list item is named by its values, so a path stops short of an item whose keys are hidden. */
  visiblePart(path: Path): Path {
    const toLastItem = path.slice(0, path.findLastIndex(isItem) + 1);
    if (toLastItem.length === 0) return path;
    const key = formatPath(toLastItem);
    const hidden = this.hiddenItems.get(key) ?? this.firstHiddenItem(toLastItem);
    this.hiddenItems.set(key, hidden);
    return hidden < 0 ? path : path.slice(0, hidden);
  }

  /** The value at `path` with each hidden leaf replaced, or the very same value where there is none. */
  view(path: Path, value: Json): Json {
    return this.hidesAll ? MASK : this.maskedAt(this.placesOn(path).at(-1)?.place ?? this.root, value);
  }

  /** Whether a string at this path is hidden whatever it holds, so that nothing inside it may be named. */
  hidesByName(path: Path): boolean {
    const { isRedacted, isNamed, isUnmasked } = this.placesOn(path).at(-1)?.place ?? this.root;
    return this.hidesAll || isRedacted || (isNamed && !isUnmasked);
  }

  private firstHiddenItem(path: Path): number {
    const places = this.placesOn(path);
    return path.findIndex((step, at) => {
      if (!isItem(step) || path[0] === 'metadata') return false;
      // Beside its other fields, a key is seen for what it is.
      const { place = this.root, value = itemOf(step) } = places[at] ?? {};
      const shown = this.maskedAt(place, value);
      return (
        this.hidesAll ||
        (step.names.length === 0 ? shown === MASK : step.names.some((name) => field(shown, name) === MASK))
      );
    });
  }

  private placesOn(path: Path): { place: Place; value: Json | undefined }[] {
    let place = this.root;
    let holder: Json | undefined = this.update.before;
    return path.map((step: Step) => {
      const found = this.locator.child(holder, step);
      const value = isItem(step) ? (isObject(found) ? scalarsOf(found) : itemOf(step)) : found;
      place = isItem(step) ? intoItem(place, value ?? null) : intoField(place, step, holder, this.afterName);
      holder = found ?? value;
      return { place, value };
    });
  }

  private maskedAt(place: Place, value: Json): Json {
    if (!isContainer(value)) return this.hides(place, value) ? MASK : value;
    let changed = false;
    const keep = (inner: Json, shown: Json): Json => {
      changed ||= shown !== inner;
      return shown;
    };
    const copy = Array.isArray(value)
      ? value.map((item) => keep(item, this.maskedAt(intoItem(place, item), item)))
      : Object.fromEntries(
          Object.entries(value).map(([key, inner]) => [
            key,
            keep(inner, this.maskedAt(intoField(place, key, value, this.afterName), inner)),
          ]),
        );
    return changed ? copy : value;
  }

  /** Tools keep a copy of the object in an annotation, under any name, and what is redacted is in that too. */
  private copiesRedacted(leaf: Json): boolean {
    if (typeof leaf !== 'string' || !/^\s*\{\s*"/.test(leaf)) return false;
    try {
      const copy = parseJson(leaf);
      return copy === undefined || this.maskedAt(this.root, copy) !== copy;
    } catch {
      return false;
    }
  }

  private hides({ isRedacted, isUnmasked, isNamed, isOpen }: Place, leaf: Json): boolean {
    if (typeof leaf === 'boolean' || isZero(leaf)) return false;
    if (isRedacted) return true;
    if (this.audience === 'store' || isUnmasked) return this.copiesRedacted(leaf);
    return isNamed || (typeof leaf === 'string' && (isOpen || mayHoldCredential(leaf)));
  }
}

function scalarsOf(item: Json): Json {
  return isObject(item) ? Object.fromEntries(Object.entries(item).filter(([, value]) => !isContainer(value))) : item;
}
