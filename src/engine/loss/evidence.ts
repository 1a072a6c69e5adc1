import type { Change } from '../fields/diff.js';
import { field, isZero } from '../fields/json.js';
import { formatPath, type Path } from '../fields/path.js';
import { type Memory, NO_MEMORY } from '../history/history.js';
import type { Policy } from '../policy/policy.js';
import { groupBy, unique } from '../text/collections.js';
import { type Area, areaOf } from '../write/halves.js';
import type { Write } from '../write/write.js';
import { effectsOf } from './effects.js';
import { inMetadata, type Loss } from './loss.js';
import { Roles } from './roles.js';

/** Whose a loss was, leaf by leaf. A leaf that the writer shares with others counts as its own. */
export interface LossOwners {
  readonly owners: readonly string[];
  /** The owners of the leaves that are not the writer's. */
  readonly others: readonly string[];
}

/** Enough for any real write, and few enough to keep a huge one linear. */
const SETS_COMPARED = 64;

export const swapsText = ({ before, after }: Change): boolean =>
  typeof before === 'string' && typeof after === 'string' && after !== '';

/** The facts about one write that more than one reason rests on. */
export class Evidence {
  readonly write: Write;
  readonly policy: Policy;
  readonly roles: Roles;
  readonly losses: readonly Loss[];
  /** All that the write adds or changes. */
  readonly sets: readonly Change[];
  readonly memory: Memory;
  private readonly answers = new Map<unknown, Map<unknown, unknown>>();

  constructor(write: Write, policy: Policy, memory = NO_MEMORY) {
    this.write = write;
    this.policy = policy;
    this.roles = new Roles(write, policy);
    this.memory = memory;
    ({ losses: this.losses, sets: this.sets } = effectsOf(write, policy));
  }

  /** The managers that the writer is known by: from the request, or else from its earlier writes. */
  get knownManagers(): readonly string[] {
    const { manager } = this.write.writer;
    return manager ? [manager] : this.memory.managers();
  }

  ownersOf(loss: Loss): LossOwners {
    return this.remember('owners', loss, () => this.ownersAgainst(loss, [this.write.writer.manager]));
  }

  /** It is the writer's or nobody's, by the request or, where that names no manager, by this user's earlier writes. */
  isOwn(loss: Loss): boolean {
    if (this.ownersOf(loss).others.length === 0) return this.write.stored.tracked || loss.sign !== undefined;
    return this.memory.mayWarn && this.isOwnAs(this.knownManagers, loss);
  }

  /** Those of these losses that are plainly another's. */
  theirsAmong(losses: readonly Loss[]): readonly Loss[] {
    return this.remember('theirs', losses, () =>
      losses.filter((loss) => !loss.sign && this.ownersOf(loss).others.length > 0),
    );
  }

  /** All of it belongs to one of these managers. */
  isOwnAs(managers: readonly string[], loss: Loss): boolean {
    const { owners, others } = this.ownersAgainst(loss, managers);
    return owners.length > 0 && others.length === 0;
  }

  /** Another user who was seen to set it, under the manager name that owns it. */
  namesakeOf(loss: Loss): string | undefined {
    const { owners } = this.ownersOf(loss);
    return this.memory.rivalsAt(loss.path).find(({ managers }) => owners.some((owner) => managers.includes(owner)))
      ?.user;
  }

  /** What the write sets that counts against a loss in `area`: values that someone owns afterwards. */
  setsAgainst(area: Area): readonly Change[] {
    const { incoming } = this.write;
    const isOwned = (path: Path): boolean => !incoming.tracked || incoming.ownership.at(path).claims.length > 0;
    return this.remember('sets', area, () =>
      this.sets.filter(({ path }) => (area === 'status' || areaOf(path) !== 'status') && isOwned(path)),
    );
  }

  /** The losses in the same map or list, this one included, less the mere changes of a value. */
  lossesBeside({ parent }: Pick<Loss, 'parent'>): readonly Loss[] {
    return (
      this.remember('siblings', undefined, () =>
        groupBy(
          this.losses.filter(({ left, sign }) => !sign || left === undefined),
          (loss) => loss.parent,
        ),
      ).get(parent) ?? []
    );
  }

  additionsBeside({ parent }: Loss): readonly Change[] {
    return this.remember('additions', parent, () => parent.changes.filter(({ before }) => before === undefined));
  }

  /** An ownerReference gives way to that of the controller which adopts the object. */
  isAdoption(loss: Loss): boolean {
    const gainsController = (): boolean =>
      this.additionsBeside(loss).some(({ after }) => field(after, 'controller') === true);
    return inMetadata(loss, 'ownerReferences') && this.remember('adoption', loss.parent, gainsController);
  }

  /** It is a key of a map of entries, such as a label. */
  isEntry({ path, parent }: Pick<Loss, 'path' | 'parent'>): boolean {
    return this.remember('entries', parent, () => this.write.shape.holdsEntries(path.slice(0, -1), parent.before));
  }

  /** It held nothing. An empty entry still says something by being there. */
  isBlank(loss: Loss): boolean {
    return loss.area !== 'metadata' && isZero(loss.value) && !this.isEntry(loss);
  }

  /** Half or more of the list that held this item survives. */
  mostOfItsListSurvives(loss: Loss): boolean {
    const { before } = loss.parent;
    return Array.isArray(before) && this.lossesBeside(loss).length <= before.length / 2;
  }

  /** It goes with all of a top-level field other than spec, status and metadata, such as Argo CD's `operation`. */
  goesWithTopLevelField({ area, path: [top] }: Loss): boolean {
    if (area !== 'spec' || top === 'spec') return false;
    return this.remember('emptied', top, () => isZero(field(this.write.update.after, String(top))));
  }

  /** A field that the policy knows as a discriminator changes in the struct at this path. */
  switches(struct: Path): boolean {
    const switched = this.remember('switches', undefined, () => {
      const changes = this.sets.filter(
        (change) =>
          swapsText(change) && this.policy.fields.discriminators(String(change.path.at(-1))) && !this.isEntry(change),
      );
      return new Set(changes.map(({ path }) => formatPath(path.slice(0, -1))));
    });
    return switched.size > 0 && switched.has(formatPath(struct));
  }

  /** A validation rule names both the lost field and one that the write sets, so it may force the removal. */
  isCoupled({ path }: Loss): boolean {
    const { shape } = this.write;
    return (
      shape.schema !== undefined && this.sets.slice(0, SETS_COMPARED).some((set) => shape.areCoupled(path, set.path))
    );
  }

  /** The managers who lose something to this write under another API version's name for it. */
  private ownersOfRenamed(area: Area): readonly string[] {
    return this.remember('renamed', area, () =>
      unique(this.write.formerOwners.strays(area).map(({ entry }) => entry.manager)),
    );
  }

  private ownersAgainst(loss: Loss, managers: readonly string[]): LossOwners {
    const isWriter = (owner: string): boolean => managers.some((manager) => this.policy.sameManager(manager, owner));
    const owners = new Set<string>();
    const others = new Set<string>();
    const { formerOwners } = this.write;
    const place = formerOwners.byPath.at(loss.path);
    place.eachLeaf(loss.value, (entries) => {
      const foreign = !entries.some(({ manager }) => manager !== '' && isWriter(manager));
      for (const { manager } of entries) {
        owners.add(manager);
        if (foreign) others.add(manager);
      }
    });
    if (owners.size > 0 && !loss.claimant) return { owners: [...owners], others: [...others] };
    // Conversion may also keep a name and change the form, as from a map to a list.
    const reshaped = place.entries.filter((entry) => formerOwners.isConverted(entry)).map(({ manager }) => manager);
    const renamed = loss.claimant ? [loss.claimant] : reshaped.length > 0 ? reshaped : this.ownersOfRenamed(loss.area);
    return { owners: renamed, others: renamed.filter((manager) => !isWriter(manager)) };
  }

  /** Works each answer out once, so that thousands of losses take linear time. */
  remember<Subject, Value>(question: string, subject: Subject, find: (subject: Subject) => Value): Value {
    const known = this.answers.get(question) ?? new Map<unknown, unknown>();
    if (!known.has(subject)) this.answers.set(question, known.set(subject, find(subject)));
    return known.get(subject) as Value;
  }
}
