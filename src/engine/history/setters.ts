import { hash } from '../fields/hash.js';
import { isItem, type Path } from '../fields/path.js';
import { isCommentary, isInsideCondition } from '../shape/conditions.js';
import type { Write } from '../write/write.js';
import { Recent } from './recent.js';

const A_DAY = 86_400;
const PATHS_AN_OBJECT = 32;
const LONGEST_KEY = 200;

/** A path's key starts with those of its ancestors. */
const keyOf = (path: Path): string =>
  [...path.map((step) => (isItem(step) ? step.values.join() : step)), ''].join('\0');

/** Which user last set each path of each object. managedFields cannot say, where users share a manager name. */
export class Setters {
  private readonly objects = new Recent<Map<string, string>>(2_500);

  note({ identity, changes, update }: Write, now: number): void {
    const users = this.objects.touch(hash(identity), now, A_DAY, () => new Map());
    for (const { path, after, reordered } of changes.slice(0, PATHS_AN_OBJECT)) {
      if (after === undefined || reordered || isCommentary(path) || isInsideCondition(path)) continue;
      const key = keyOf(path);
      users.delete(key);
      if (key.length <= LONGEST_KEY) users.set(key, update.user);
    }
    for (const oldest of users.keys()) {
      if (users.size <= PATHS_AN_OBJECT) break;
      users.delete(oldest);
    }
  }

  /** The users whose values lie at or beneath the path. */
  at({ identity }: Write, path: Path, now: number): string[] {
    const wanted = keyOf(path);
    let users: string[] = [];
    for (const [key, user] of this.objects.get(hash(identity), now) ?? []) {
      if (wanted.startsWith(key)) users = [user];
      else if (key.startsWith(wanted)) users.push(user);
    }
    return users;
  }
}
