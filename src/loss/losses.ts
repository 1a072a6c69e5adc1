import type { Change, Parent } from '../fields/diff.js';
import { isContainer, isObject, isZero, type Json } from '../fields/json.js';
import { Locator } from '../fields/locate.js';
import { formatPath, type Path, type Step } from '../fields/path.js';
import type { PathPatterns } from '../policy/patterns.js';
import type { Policy } from '../policy/policy.js';
import { type Area, areaOf } from '../write/halves.js';
import type { Write } from '../write/write.js';

export interface Loss {
  readonly path: Path;
  readonly area: Area;
  readonly value: Json;
  /** `overwritten`: most of a list is gone, or a subtree became something else. Only the writer could merge the two. */
  readonly how: 'removed' | 'emptied' | 'overwritten';
  readonly parent: Parent;
  /** It is, or holds, a protected path. */
  readonly isProtected: boolean;
}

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

function holdsProtected(patterns: PathPatterns, value: Json): boolean {
  if (patterns.exhausted) return false;
  if (patterns.matched) return !isZero(value);
  if (Array.isArray(value)) return value.some((item) => holdsProtected(patterns.afterItem(item), item));
  return isObject(value) && Object.entries(value).some(([key, inner]) => holdsProtected(patterns.after(key), inner));
}

/** Finds protected paths that turn all zero, so that `{ host: "", port: 0 }` is one loss and not two changes. */
class Protection {
  private readonly write: Write;
  private readonly patterns: PathPatterns;
  private readonly locator = new Locator();
  private readonly zeroed = new Map<string, Loss | undefined>();
  /** Changes come half by half, and most are in a status with nothing protected. */
  private unprotectedTop: Step | undefined;

  constructor(write: Write, patterns: PathPatterns) {
    this.write = write;
    this.patterns = patterns;
  }

  /** The protected loss that this change is part of, if any. */
  lossAround(change: Change, how: Loss['how'] | undefined): Loss | undefined {
    if (change.path[0] === this.unprotectedTop) return undefined;
    let patterns = this.patterns;
    for (const [at, step] of change.path.entries()) {
      patterns = patterns.after(step);
      if (patterns.exhausted && at === 0) this.unprotectedTop = step;
      if (patterns.exhausted) return undefined;
      const loss = patterns.matched && this.zeroedAt(change.path.slice(0, at + 1), change.parent);
      if (loss) return loss;
    }
    const { path, before: value = null, parent } = change;
    if (!how || !holdsProtected(patterns, value)) return undefined;
    return { path, area: areaOf(path), value, how, parent, isProtected: true };
  }

  private zeroedAt(path: Path, parent: Parent): Loss | undefined {
    const key = formatPath(path);
    if (!this.zeroed.has(key)) {
      const value = this.locator.valueAt(this.write.update.before, path) ?? null;
      const left = this.locator.valueAt(this.write.update.after, path);
      const how = left === undefined ? 'removed' : 'emptied';
      const lost = isZero(left) && !isZero(value);
      this.zeroed.set(key, lost ? { path, area: areaOf(path), value, how, parent, isProtected: true } : undefined);
    }
    return this.zeroed.get(key);
  }
}

export function effectsOf(write: Write, policy: Policy): Effects {
  const losses = new Set<Loss>();
  const sets: Change[] = [];
  let protection: Protection | undefined;
  // A Scale leaves `replicas` out at zero.
  for (const change of write.update.subresource === 'scale' ? [] : write.changes) {
    const how = howLost(change);
    let guarded: Loss | undefined;
    if (isZero(change.after)) {
      protection ??= new Protection(write, policy.forKind(write.update).protect);
      guarded = protection.lossAround(change, how);
    }
    const { path, before: value = null, parent } = change;
    if (guarded) losses.add(guarded);
    else if (how) losses.add({ path, area: areaOf(path), value, how, parent, isProtected: false });
    if (!guarded && !change.reordered && (!how || how === 'overwritten')) sets.push(change);
  }
  return { losses: [...losses], sets };
}

/** A map or list with something in it. Metadata's items are references, not content. */
export function isSubtree(loss: Loss): boolean {
  return loss.area !== 'metadata' && loss.how !== 'overwritten' && isContainer(loss.value) && !isZero(loss.value);
}

export function inMetadata({ path }: { path: Path }, section: string): boolean {
  return path[0] === 'metadata' && path[1] === section;
}

/** It held nothing. An empty label, annotation or key of `data` still says something by being there. */
export function isBlank(loss: Loss): boolean {
  return loss.area !== 'metadata' && loss.path[0] !== 'data' && isZero(loss.value);
}
