import { hash } from '../fields/hash.js';
import { compareVersions } from '../write/update.js';
import type { Write } from '../write/write.js';
import { stampedEntry } from '../write/writer.js';
import { keepLast, Recent } from './recent.js';

const A_DAY = 86_400;
const TEN_MINUTES = 600;
const KEPT = 8;

/** Who wrote lately: the managers that each user goes by, and the users of each object. */
export class Writers {
  private readonly managers = new Recent<string[]>(10_000);
  private readonly visits = new Recent<{ user: string; version: string }[]>(5_000);

  note(write: Write, now: number): void {
    const { user, fieldManager } = write.update;
    const visits = this.visits.touch(hash(write.identity), now, TEN_MINUTES, () => []);
    const last = visits.at(-1);
    // Only a user's latest write matters, so a busy one does not push the others out.
    if (last?.user === user) last.version = write.stored.resourceVersion;
    else keepLast(visits, { user, version: write.stored.resourceVersion }, KEPT);

    const manager = fieldManager || stampedEntry(write)?.manager;
    if (!manager) return;
    const known = this.managers.touch(hash(user), now, A_DAY, () => []);
    if (!known.includes(manager)) keepLast(known, manager, 2 * KEPT);
  }

  managersOf(user: string, now: number): readonly string[] {
    return this.managers.get(hash(user), now) ?? [];
  }

  /** The users seen to write over `version` of the object, or over a later one. */
  since(write: Write, version: string, now: number): string[] {
    const visits = this.visits.get(hash(write.identity), now) ?? [];
    return [...new Set(visits.filter((visit) => compareVersions(visit.version, version) >= 0).map(({ user }) => user))];
  }
}
