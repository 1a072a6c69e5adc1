import { LRUCache } from 'lru-cache';
import { hash } from '../fields/hash.js';
import type { ObjectReference } from '../findings/finding.js';
import type { StoredFinding } from '../input/findings-file.js';
import { isLossRule } from '../policy/vocabulary.js';

const WRITTEN_BACK = 'written-back';

/** A lost value that came back, which shows that someone wanted it. */
export interface WriteBack {
  /** Of the loss, or where that was not read, of the `written-back` finding. */
  readonly id: string;
  /** Who lost it. */
  readonly user: string;
  readonly manager: string;
  readonly object: ObjectReference;
  readonly path: string;
  /** The field managers whose value it was. */
  readonly owners: readonly string[];
  /** The user who wrote it back. Without one, the evidence is that it was lost again. */
  readonly by: string | undefined;
}

/** One user's losses of one path of one object. */
interface Trail extends Pick<WriteBack, 'id' | 'manager' | 'owners'> {
  /** The resourceVersions that the last few landed on. More than two, since a denial may take one back. */
  readonly versions: readonly string[];
  /** The most that one stored record counted. */
  readonly landed: number;
}

const MAX_TRAILS = 100_000;
const MAX_WRITE_BACKS = 20_000;
const VERSIONS_KEPT = 16;

function keyOf(user: string, { uid, kind, namespace, name }: ObjectReference, path: string): number {
  return hash(user, uid, kind, namespace, name, path);
}

const isRepeated = (trail?: Trail): boolean => trail !== undefined && (trail.landed > 1 || trail.versions.length > 1);

/** A `written-back` finding names the owner as its user, but counts against the one who lost the value. */
export function blamed(finding: StoredFinding): StoredFinding {
  return finding.rule === WRITTEN_BACK ? { ...finding, user: finding.owners[0] ?? '', manager: '' } : finding;
}

export function evidenceText({ by }: Pick<WriteBack, 'by'>): string {
  return by === undefined ? 'It came back, and was lost again.' : `${by} wrote it back.`;
}

/** Finds the lost values that came back, in whatever order the findings are read. */
export class WriteBacks {
  isComplete = true;
  private readonly trails = new LRUCache<number, Trail>({ max: MAX_TRAILS });
  private readonly found = new Map<number, Omit<WriteBack, 'manager' | 'owners'> & { trail: Trail | undefined }>();

  add(finding: StoredFinding): void {
    const { id, rule, reason, user, manager, owners, object, paths, action } = finding;
    const landed = finding.landed ?? Number(action === 'logged');
    // A hand-off recurs by design: one side sets it for the other to clear.
    const isLoss = isLossRule(rule) && landed > 0 && reason !== 'handed-on';
    if (!isLoss && rule !== WRITTEN_BACK) return;
    const loser = blamed(finding).user;
    for (const path of paths) {
      const key = keyOf(loser, object, path);
      const known = this.found.get(key);
      let trail = known?.trail ?? this.trails.get(key);
      if (isLoss) {
        const others = (trail?.versions ?? []).filter((version) => version !== object.resourceVersion);
        const versions = others.slice(1 - VERSIONS_KEPT).concat(object.resourceVersion);
        if (!trail && this.trails.size === MAX_TRAILS) this.isComplete = false;
        trail = { id, manager, owners, versions, landed: Math.max(landed, trail?.landed ?? 0) };
        this.trails.set(key, trail);
      }
      const by = isLoss ? known?.by : user;
      if (by === undefined && !isRepeated(trail)) continue;
      if (known || this.found.size < MAX_WRITE_BACKS) this.found.set(key, { id, user: loser, object, path, by, trail });
      else this.isComplete = false;
    }
  }

  /** The write was denied after all, so it took nothing away. */
  retract({ user, object, paths }: StoredFinding): void {
    for (const path of paths) {
      const key = keyOf(user, object, path);
      const known = this.found.get(key);
      const old = known?.trail ?? this.trails.get(key);
      if (!old) continue;
      const trail = { ...old, versions: old.versions.filter((version) => version !== object.resourceVersion) };
      this.trails.set(key, trail);
      if (known?.by !== undefined || (known && isRepeated(trail))) known.trail = trail;
      else this.found.delete(key);
    }
  }

  /** What shows that some value of this loss came back. */
  evidenceFor({ rule, user, object, paths }: StoredFinding): string | undefined {
    const found = isLossRule(rule) ? paths.map((path) => this.found.get(keyOf(user, object, path))) : [];
    const first = found.find((each) => each !== undefined);
    return first && `${first.path}: ${evidenceText(first)}`;
  }

  /** Those with a named owner come first. */
  all(): WriteBack[] {
    return [...this.found.values()]
      .map(({ trail, ...rest }) => ({
        ...rest,
        id: trail?.id ?? rest.id,
        manager: trail?.manager ?? '',
        owners: trail?.owners ?? [],
      }))
      .sort((a, b) => Number(a.by === undefined) - Number(b.by === undefined));
  }
}
