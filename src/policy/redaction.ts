import { isObject, isZero, type Json, textField } from '../fields/json.js';
import { isItem, type Path, type Step } from '../fields/path.js';
import type { Update } from '../write/update.js';
import { type PathPatterns, SOME_ITEM } from './patterns.js';
import type { Policy } from './policy.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A finalizer called example.com/api-key is a name, not a field that holds a key. */
function unnamed(step: Step): Step {
  return isItem(step) && step.names.length === 0 ? SOME_ITEM : step;
}

function itemName(step: Step): string {
  return isItem(step) ? (step.values[step.names.indexOf('name')] ?? '') : '';
}

/** `{ name: DB_PASSWORD, value: ... }` is a field called DB_PASSWORD in all but form. */
function isRedactedPair(patterns: PathPatterns, name: string): boolean {
  return name !== '' && patterns.after(name).matched;
}

function holdsMatch(patterns: PathPatterns, value: Json): boolean {
  if (patterns.exhausted || typeof value === 'boolean') return false;
  if (patterns.matched) return !isZero(value);
  if (Array.isArray(value)) return value.some((item) => holdsMatch(patterns.afterItem(item), item));
  if (!isObject(value)) return false;
  if (Object.hasOwn(value, 'value') && isRedactedPair(patterns, textField(value, 'name'))) return true;
  return Object.entries(value).some(([key, inner]) => key === LAST_APPLIED || holdsMatch(patterns.after(key), inner));
}

/** Decides which values of one object may be written out. */
export class Redaction {
  private readonly patterns: PathPatterns;
  /** The object is a Secret, whose values no policy can reveal. */
  readonly hidesAll: boolean;

  constructor(policy: Policy, update: Update) {
    this.patterns = policy.redactedPaths(update);
    this.hidesAll = update.group === '' && update.kind === 'Secret';
  }

  /** A list item is named by its values, so a path stops short of an item that holds a redacted one. */
  visiblePart(path: Path): Path {
    if (!path.some(isItem)) return path;
    let patterns = this.patterns;
    let redacted = this.hidesAll && path[0] !== 'metadata';
    for (const [at, step] of path.entries()) {
      patterns = patterns.after(unnamed(step));
      redacted ||= patterns.matched;
      if (!isItem(step)) continue;
      const keys = step.names.map((name) => (name === 'value' ? itemName(step) : name));
      if (redacted || keys.some((key) => isRedactedPair(patterns, key))) return path.slice(0, at);
    }
    return path;
  }

  hides(path: Path, value: Json): boolean {
    if (this.hidesAll || path.includes(LAST_APPLIED) || this.visiblePart(path) !== path) return true;
    let patterns = this.patterns;
    for (const [at, step] of path.entries()) {
      patterns = patterns.after(unnamed(step));
      if (patterns.matched) break;
      if (path[at + 1] === 'value' && isRedactedPair(patterns, itemName(step))) return true;
    }
    return holdsMatch(patterns, value);
  }
}
