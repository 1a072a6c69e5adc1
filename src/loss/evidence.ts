import type { Change, Parent } from '../fields/diff.js';
import { field, isZero, type Json } from '../fields/json.js';
import { formatPath, isItem, type Path } from '../fields/path.js';
import type { Policy } from '../policy/policy.js';
import { isConditionList } from '../shape/conditions.js';
import { groupBy, unique } from '../text/collections.js';
import { type Area, areaOf } from '../write/halves.js';
import type { Write } from '../write/write.js';
import { effectsOf } from './effects.js';
import { governsDeletion, type Loss } from './loss.js';
import { Roles } from './roles.js';

/** Whose a loss was, leaf by leaf. A leaf that the writer shares with others counts as its own. */
export interface Stake {
  readonly owners: readonly string[];
  /** The owners of the leaves that are not the writer's. */
  readonly others: readonly string[];
}

/** Enough for any real write, and few enough to keep a huge one linear. */
const SETS_COMPARED = 64;

const swapsText = ({ before, after }: Change): boolean =>
  typeof before === 'string' && typeof after === 'string' && after !== '';

/** `s3BucketRef` gives `s3`, `s3bucket` and `s3bucketref`. */
function leadingWords(name: string): string[] {
  return [...name.slice(0, 64).matchAll(/(?<=.)(?=[A-Z]|$)/g)].map(({ index }) => name.slice(0, index).toLowerCase());
}

/** The facts about one write that more than one reason rests on. */
export class Evidence {
  readonly write: Write;
  readonly policy: Policy;
  readonly roles: Roles;
  readonly losses: readonly Loss[];
  /** All that the write adds or changes. */
  readonly sets: readonly Change[];
  private readonly usualManagers: () => readonly string[];
  private readonly answers = new Map<unknown, Map<unknown, unknown>>();

  /** `usualManagers` are those of this user's earlier writes. They may raise or clear what blocks nothing. */
  constructor(write: Write, policy: Policy, usualManagers: () => readonly string[] = () => []) {
    this.write = write;
    this.policy = policy;
    this.roles = new Roles(write, policy);
    this.usualManagers = usualManagers;
    ({ losses: this.losses, sets: this.sets } = effectsOf(write, policy));
  }

  /** The managers that the writer is known by: from the request, or else from its earlier writes. */
  get knownManagers(): readonly string[] {
    const { manager } = this.write.writer;
    return manager ? [manager] : this.usualManagers();
  }

  stake(loss: Loss): Stake {
    return this.remember('stake', loss, () => {
      const { manager } = this.write.writer;
      // The items that a patch failed to repeat were not named by the person, whichever kubectl command set them.
      return this.stakeOf(
        loss,
        (owner) => owner === manager || (!this.rewritesItsList(loss) && this.policy.sameManager(owner, manager)),
      );
    });
  }

  /** All of it belongs to one of these managers. */
  isOwnAs(managers: readonly string[], loss: Loss): boolean {
    const { owners, others } = this.stakeOf(loss, (owner) =>
      managers.some((manager) => this.policy.sameManager(manager, owner)),
    );
    return owners.length > 0 && others.length === 0;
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

  /** It is a key of a map of entries, such as a label. */
  isEntry({ path, parent }: Pick<Loss, 'path' | 'parent'>): boolean {
    return this.remember('entries', parent, () => this.write.shape.holdsEntries(path.slice(0, -1), parent.before));
  }

  /** It held nothing. An empty entry still says something by being there. */
  isBlank(loss: Loss): boolean {
    return loss.area !== 'metadata' && isZero(loss.value) && !this.isEntry(loss);
  }

  /** A person's patch that sends a whole list drops the items that the person did not repeat. */
  rewritesItsList(loss: Loss): boolean {
    if (!this.policy.managers.listRewriting(this.write.writer.manager)) return false;
    if (loss.how === 'overwritten') return Array.isArray(loss.value);
    return isItem(loss.path.at(-1)) && this.additionsBeside(loss).length > 0;
  }

  /** Half or more of the list that held this item survives. */
  mostOfItsListSurvives(loss: Loss): boolean {
    const { before } = loss.parent;
    return Array.isArray(before) && this.lossesBeside(loss).length <= before.length / 2;
  }

  /** Nothing is left of the top-level field that held it. */
  emptiesTopLevel({ path: [top] }: Loss): boolean {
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

  /** A sibling's old value starts the lost field's name, as `S3` does `s3Bucket`. That may be chance. */
  isNamedBySibling(loss: Loss): boolean {
    const name = loss.path.at(-1);
    const oldValues = this.remember(
      'old values',
      loss.parent,
      (parent: Parent) =>
        new Set(parent.changes.filter(swapsText).map(({ before }): Json => String(before).toLowerCase())),
    );
    return (
      oldValues.size > 0 &&
      typeof name === 'string' &&
      !this.isEntry(loss) &&
      leadingWords(name).some((words) => oldValues.has(words))
    );
  }

  /** The managers who lose something to this write under another API version's name for it. */
  ownersOfRenamed(area: Area): readonly string[] {
    return this.remember('renamed', area, () =>
      unique(this.write.formerOwners.strays(area).map(({ entry }) => entry.manager)),
    );
  }

  /** A validation rule names both the lost field and one that the write sets, so it may force the removal. */
  isCoupled({ path }: Loss): boolean {
    const { shape } = this.write;
    return (
      shape.schema !== undefined && this.sets.slice(0, SETS_COMPARED).some((set) => shape.areCoupled(path, set.path))
    );
  }

  private stakeOf(loss: Loss, isWriter: (manager: string) => boolean): Stake {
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

  private remember<Subject, Value>(question: string, subject: Subject, find: (subject: Subject) => Value): Value {
    const known = this.answers.get(question) ?? new Map<unknown, unknown>();
    if (!known.has(subject)) this.answers.set(question, known.set(subject, find(subject)));
    return known.get(subject) as Value;
  }
}

/** The write's only loss of another's, where there is just one. A top-level field that goes whole counts as one. */
export function oneThingAmong(standing: readonly Loss[], evidence: Evidence): ReadonlySet<Loss> {
  const theirs = standing.filter((loss) => !loss.sign && evidence.stake(loss).others.length > 0);
  const things = groupBy(theirs, (loss) => (goesWithTopLevelField(loss, evidence) ? loss.path[0] : loss));
  const isSeveral = (loss: Loss): boolean =>
    isConditionList(loss.path) && Array.isArray(loss.value) && loss.value.length > 1;
  return new Set(things.size === 1 && !theirs.some((loss) => governsDeletion(loss) || isSeveral(loss)) ? theirs : []);
}

/** It goes with all of a top-level field other than spec, status and metadata, such as Argo CD's `operation`. */
export function goesWithTopLevelField(loss: Loss, evidence: Evidence): boolean {
  return loss.area === 'spec' && loss.path[0] !== 'spec' && evidence.emptiesTopLevel(loss);
}
