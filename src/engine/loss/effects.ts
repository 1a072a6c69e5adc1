import type { Change, Parent } from '../fields/diff.js';
import { isContainer, isObject, isZero, type Json } from '../fields/json.js';
import { Locator } from '../fields/keyed-list.js';
import { formatPath, type Path } from '../fields/path.js';
import type { PathPatterns } from '../policy/patterns.js';
import type { Policy } from '../policy/policy.js';
import { areaOf } from '../write/halves.js';
import type { Write } from '../write/write.js';
import type { Loss } from './loss.js';
import { Signs } from './signs.js';
import { unservedLosses } from './unserved.js';

/** A write's changes, sorted into what it takes away and what it sets. */
export interface Effects {
  readonly losses: readonly Loss[];
  readonly sets: readonly Change[];
}

function howLost({ path, before, after, reordered }: Change): Loss['how'] | undefined {
  if (before === undefined || reordered) return undefined;
  if (after === undefined) return 'removed';
  const emptied = Array.isArray(after) ? after.length === 0 : after === '' && path[0] !== 'status';
  if (emptied) return 'emptied';
  if (Array.isArray(before) && Array.isArray(after)) {
    return before.length - after.length >= 2 && after.length < before.length / 2 ? 'overwritten' : undefined;
  }
  return isContainer(before) && !isZero(before) ? 'overwritten' : undefined;
}

export function holdsProtected(patterns: PathPatterns, value: Json): boolean {
  if (patterns.exhausted) return false;
  if (patterns.matched) return !isZero(value);
  if (Array.isArray(value)) return value.some((item) => holdsProtected(patterns.afterItem(item), item));
  return isObject(value) && Object.entries(value).some(([key, inner]) => holdsProtected(patterns.after(key), inner));
}

/** Finds protected values that turn all zero, so that `{ host: "", port: 0 }` is one loss and not two changes. */
class Protection {
  private readonly write: Write;
  private readonly patterns: PathPatterns;
  private readonly locator = new Locator();
  private readonly zeroed = new Map<string, Loss | undefined>();

  constructor(write: Write, policy: Policy) {
    this.write = write;
    this.patterns = policy.protectedPaths(write.update, () => write.writer.manager);
  }

  /** The protected loss that this change is part of, if any. */
  lossAround({ path, before: value = null, parent }: Change, how: Loss['how'] | undefined): Loss | undefined {
    let patterns = this.patterns;
    for (const [at, step] of path.entries()) {
      patterns = patterns.after(step);
      if (patterns.exhausted) return undefined;
      // A struct that is zeroed around its protected field goes back whole. A spec or labels are no such struct.
      const isStruct = at === path.length - 2 && at > (path[0] === 'metadata' ? 1 : 0) && isObject(parent.before);
      const loss = (patterns.matched || isStruct) && this.zeroedAt(path.slice(0, at + 1), patterns, parent);
      if (loss) return loss;
    }
    return how && holdsProtected(patterns, value)
      ? { path, area: areaOf(path), value, how, parent, isProtected: true }
      : undefined;
  }

  private zeroedAt(path: Path, patterns: PathPatterns, parent: Parent): Loss | undefined {
    const key = formatPath(path);
    if (!this.zeroed.has(key)) {
      const value = this.locator.valueAt(this.write.update.before, path) ?? null;
      const left = this.locator.valueAt(this.write.update.after, path);
      const how = left === undefined ? 'removed' : 'emptied';
      const lost = isZero(left) && holdsProtected(patterns, value);
      this.zeroed.set(key, lost ? { path, area: areaOf(path), value, how, parent, isProtected: true } : undefined);
    }
    return this.zeroed.get(key);
  }
}

export function effectsOf(write: Write, policy: Policy): Effects {
  // A Scale leaves `replicas` out at zero.
  if (write.update.subresource === 'scale') return { losses: [], sets: [] };
  const losses = new Set<Loss>(unservedLosses(write));
  const sets: Change[] = [];
  const signs = new Signs(write, policy);
  let known: Protection | undefined;
  const protection = (): Protection => {
    known ??= new Protection(write, policy);
    return known;
  };
  for (const change of write.changes) {
    const { path, before, after, parent, guessed } = change;
    const how = howLost(change);
    const guarded = before !== undefined && isZero(after) ? protection().lossAround(change, how) : undefined;
    if (guarded) losses.add(guarded);
    else if (how) {
      const left = how === 'overwritten' ? after : undefined;
      losses.add({
        path,
        area: areaOf(path),
        value: before ?? null,
        left,
        how,
        sign: guessed ? 'atomic-item' : undefined,
        parent,
        isProtected: false,
      });
    } else if (!change.reordered) for (const loss of signs.lossesIn(change)) losses.add(loss);
    if (!guarded && !change.reordered && (!how || how === 'overwritten')) sets.push(change);
  }
  return { losses: [...losses], sets };
}
